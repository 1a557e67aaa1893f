"""Finds the words that a question about files, rows or rules doesn't account for."""

from collections.abc import Collection

from counterfoil_skills import Reply
from counterfoil_text.data_files import toml_file
from skills.hotel.questions.offers import refusal
from skills.hotel.questions.refusals import not_understood, phrases_at
from skills.hotel.questions.terms import Rule, folded
from skills.hotel.scope import ScopeReading

_OWN_WORDS = toml_file("skills.hotel", "vocabulary.toml")
_HARMLESS = {"own", "filler", "link", "hotel", "everywhere", "follows"}
_PRICING = {"revenue", "adr", "arr", "room_nights", "rooms_sold", "commission"}
_PRICING |= {"amount", "by", "agency", "business", "complimentary", "house_use"}
_ROWS = {"cancellations", "no_shows", "rows"}
# By the lists of vocabulary.toml: the kinds and the names of the terms that an answer covers.
_COVERED = {
    "files": {"headline", "property", "day", "latest", "counting"},
    "left_out": {"rows"},
    "reservation": {"headline", "arrivals", "basis", "negation", *_PRICING, *_ROWS},
    "rules": {"headline", "occupancy", "revpar", "compares", "latest", *_PRICING},
}


def refuse_other_words(
    topic: str, scope: ScopeReading, message: str, names: Collection[str] = ()
) -> Reply | None:
    """`names` are the codes and the numbers that the answer has read."""
    own = [Rule.of("own", "", _OWN_WORDS[topic]), Rule.literal("own", "", map(folded, names))]
    covered = _HARMLESS | _COVERED[topic]
    terms = scope.wording.terms(first=own)
    places = [place for place, t in enumerate(terms) if covered.isdisjoint((t.kind, t.name))]
    words = phrases_at(places, terms, message)
    return refusal(not_understood(words, message)) if words else None
