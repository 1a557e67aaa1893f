"""Why words get no figures: the data can't tell what they ask, or they are not understood."""

import re
from collections.abc import Collection, Sequence

from counterfoil_contracts.i18n import Text
from counterfoil_text import plain
from counterfoil_text.normalize import HAN
from skills.hotel.questions.question import Breakdown, Unanswerable
from skills.hotel.questions.terms import Term, folded

_MAX_WORDS, _MAX_CHARACTERS = 6, 40

OVERLAP = Text("Those periods overlap. Which two do you want to compare?")

# By the rules of the kind `cannot` in terms.toml.
_REASONS = {
    "other_revenue": Text(
        "I have only rooms. The reports hold nothing on food and beverage, events or other outlets."
    ),
    "tax": Text(
        "I can't tell tax or service charges. The reports give amounts as OPERA holds them, and "
        "don't say whether tax is included."
    ),
    "costs": Text(
        "I can't tell costs, payments or profit. The only cost that I have is commission."
    ),
    "booking_date": Text(
        "I can't tell lead time, or when a booking was made: I keep no booking dates. Pickup shows "
        "how the books have changed since an earlier day."
    ),
    "guests": Text("I count rooms. I can't tell how many guests there are, or who they are."),
    "market": Text("I have only your own hotels' figures, and none of competitors or the market."),
    "reviews": Text("I have no reviews, scores or website figures."),
    "reasons": Text("I can tell what the figures were, but not why."),
    "advice": Text(
        "I report what was sold and what is on the books. I can't predict, advise on prices or "
        "change them."
    ),
    "room_kind": Text(
        "I know room types only by their codes, and can't tell which of them you mean. Name a "
        "code, or ask by room type."
    ),
    "other_rooms": Text("I can't tell day use, upgrades or rooms out of order apart."),
    "ratio": Text("I don't work out that ratio. I can give the counts and sums that it rests on."),
    "average": Text(
        "An average of what? I can give the average per day, or the average rate per room night."
    ),
    "kind_of_room": Text(
        "I can count such rooms, but can't tell their own revenue, rate or nights. For figures of "
        "the whole hotel beside them, join the two with “and”."
    ),
    "rows": Text("I give counts and sums. I can't list single guests, rooms or bookings."),
    "selling_price": Text("I don't know the prices on sale, only the rates of what is booked."),
    "counting": Text("I can't count days, channels or companies. I can list the figures by them."),
    "threshold": Text(
        "I can't select or count by a threshold. I can list the figures by day, or rank them."
    ),
}
_INSTEAD_BY: dict[str, tuple[Breakdown, ...]] = {"room_kind": ("room_type",), "threshold": ("day",)}


def cannot_tell(topic: str) -> Unanswerable:
    return Unanswerable(_REASONS[topic], instead_by=_INSTEAD_BY.get(topic, ()))


def not_understood(words: Sequence[str], message: str) -> Unanswerable:
    """It doesn't reveal whether another account has a hotel of such a name."""
    quoted = [f"“{as_typed(word, message)[:_MAX_CHARACTERS]}”" for word in dict.fromkeys(words)]
    reason = Text(
        "I didn't understand {words:and}, which could change the answer, so I give no figures.",
        words=quoted[:_MAX_WORDS],
    )
    return Unanswerable(reason, "not_understood")


def phrases_at(places: Collection[int], terms: Sequence[Term], message: str) -> list[str]:
    """The words of those terms. One Chinese character is quoted with the words that it touches."""
    lone = {place for place in places if re.fullmatch(HAN, terms[place].text)}
    text, phrases = folded(message), list[tuple[str, bool]]()
    for place, term in enumerate(terms):
        phrase, is_quoted = term.text, place in places
        touches = phrases and phrase.isalnum() and phrases[-1][0].isalnum()
        if touches and lone & {place - 1, place} and phrases[-1][0] + phrase in text:
            phrase, is_quoted = phrases.pop()[0] + phrase, True
        phrases.append((phrase, is_quoted))
    return [phrase for phrase, is_quoted in phrases if is_quoted]


def as_typed(word: str, message: str) -> str:
    found = re.search(re.escape(word), plain(message), re.IGNORECASE)
    return found[0] if found else word
