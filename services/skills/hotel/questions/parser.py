"""Makes a question of a message's terms, and refuses if any of them is left over."""

from collections.abc import Iterator
from typing import get_args

from counterfoil_contracts.i18n import Text
from skills.hotel.cues import mentions
from skills.hotel.questions.question import CHOICE_KINDS, Choice, Option, Question, Unanswerable
from skills.hotel.questions.refusals import cannot_tell, not_understood
from skills.hotel.questions.terms import Term, excluded, names_of
from skills.hotel.scope import ScopeReading

_VERBS = ("sold", "sell")
"""They name a figure only if nothing else does, unlike in "sold the most nights"."""
_OF_ALL_ROOMS = {"cancellations", "no_shows", "complimentary", "house_use", "rooms_left"}
_COUNTED_IN_ROOMS = _OF_ALL_ROOMS | {"rooms_occupied", "rooms_available", "arrivals", "departures"}


def parse_question(
    terms: list[Term], scope: ScopeReading, message: str, previous: Question | None
) -> Question:
    """`previous` is the last question that was answered. It gives what a follow-up leaves out."""
    said, options = _as_said(terms, scope, message), names_of(terms, "option")
    if previous and (not said.measures or "follows" in options):
        said = _following(said, previous, dated=scope.dated)
    by, several_days = said.by, any(days.count > 1 for days in scope.periods)
    if "trend" in options and not said.by_time:
        by += ("month" if any(days.count > 92 for days in scope.periods) else "day",)
    if not by and "breakdown" in options and not said.choices:
        by = ("channel",)
    if "breakdown" in options and len(said.choices) > 1:  # "the split between OTAs and direct"
        said = said.but(options=said.options | {"share"})
    if "average" in options and several_days and not said.names_a_ratio:
        said = said.but(options=said.options | {"per_day"})
    return said.but(by=by)


def check_words(terms: list[Term], scope: ScopeReading, message: str) -> None:
    """Raises unless every term has a part in the question."""
    if beyond := names_of(terms, "cannot"):
        raise cannot_tell(beyond[0])
    if words := [*left_over(terms, scope)]:
        unclear = scope.clarification  # the words may be a part of the date
        raise Unanswerable(unclear, "not_understood") if unclear else not_understood(words, message)
    is_past = any(days.last < scope.today for days in scope.dates.periods[:1])
    if (is_past and mentions("booked", message)) or mentions("booked_today", message):
        raise cannot_tell("booking_date")
    if (
        "share" in names_of(terms, "option")
        and not names_of(terms, "by")
        and not _OF_ALL_ROOMS.isdisjoint(names_of(terms, "measure"))
    ):
        raise cannot_tell("ratio")  # "what share was cancelled?" is no share of cancellations
    if mentions("another_question", message) and _could_be_mixed_up(terms, scope):
        raise Unanswerable(Text("That is more than one question. Please ask one at a time."))


def _could_be_mixed_up(terms: list[Term], scope: ScopeReading) -> bool:
    """Whether a part of one question would wrongly apply to the other."""
    if len(names_of(terms, "measure")) < 2 and "compares" in names_of(terms, "option"):
        return False
    narrows = any(term.kind in ("by", "extreme", *CHOICE_KINDS) for term in terms)
    several = len(scope.dates.periods) > 1 or len(names_of(terms, "hotel")) > 1
    return several or (narrows and len({*names_of(terms, "measure")} - {"headline"}) > 1)


def left_over(terms: list[Term], scope: ScopeReading) -> Iterator[str]:
    """Unknown words, a negation that leaves nothing out, and a wrong number of hotels."""
    used = excluded(terms, CHOICE_KINDS)[1] | excluded(terms, ["hotel"])[1]
    for place, term in enumerate(terms):
        stray_negation = term.kind == "negation" and place not in used
        miscounts = term.kind == "everywhere" and term.number not in (None, len(scope.hotels))
        if term.kind == "unknown" or stray_negation or miscounts:
            yield term.text


def choices_in(terms: list[Term]) -> tuple[Choice, ...]:
    left_out, _ = excluded(terms, CHOICE_KINDS)
    chosen = {
        (term.kind, term.name): Choice.model_validate(
            {"kind": term.kind, "name": term.name, "said": term.text, "exclude": place in left_out}
        )
        for place, term in enumerate(terms)
        if term.kind in CHOICE_KINDS
    }
    return tuple(chosen.values())


def _as_said(terms: list[Term], scope: ScopeReading, message: str) -> Question:
    dates, by = scope.dates, names_of(terms, "by")
    comparisons = [name for name in names_of(terms, "comparison") if name != "pace"]
    if dates.since and "pickup" not in comparisons:  # "how have the books moved since Monday?"
        comparisons.append("pickup")
    if dates.pace:
        comparisons = [name for name in comparisons if name != "last_year_weekday"] + ["pace"]
    elif dates.against_last_year and len(scope.periods) > 1:
        comparisons.append("last_year")
    if "accounts" in names_of(terms, "business") and names_of(terms, "extreme"):
        by = tuple(dict.fromkeys((*by, "company")))
    bases = names_of(terms, "basis")
    return Question.model_validate(
        {
            "measures": _measures(terms, message),
            "amounts": names_of(terms, "amount"),
            "by": by,
            "choices": choices_in(terms),
            "basis": next((basis for basis in bases if basis != "stay"), "stay") if bases else None,
            "comparisons": comparisons,
            "as_of": dates.as_of,
            "since": dates.since,
            "extremes": names_of(terms, "extreme"),
            "limit": next((t.number for t in terms if t.kind == "extreme" and t.number), None),
            "options": {*names_of(terms, "option")}.intersection(get_args(Option)),
        }
    )


def _measures(terms: list[Term], message: str) -> tuple[str, ...]:
    measures = names_of(terms, "measure")
    if nouns := [term for term in terms if term.kind == "measure" and term.text not in _VERBS]:
        measures = (
            names_of(nouns, "measure") if {t.name for t in nouns} != {"headline"} else measures
        )
    if _COUNTED_IN_ROOMS.intersection(measures):  # "how many rooms were cancelled"
        measures = tuple(name for name in measures if name not in ("rooms_sold", "bookings"))
    if specific := tuple(name for name in measures if name != "headline"):
        return specific
    if mentions("ranks_by_rate", message):
        return ("adr",)
    return ("volume",) if mentions("ranks_by_rooms", message) else measures


def _following(said: Question, previous: Question, *, dated: bool) -> Question:
    """What the message doesn't mention stays as it was. New dates bring their own comparison."""
    if dated:
        kept = tuple(name for name in previous.comparisons if name != "last_year")
        options = previous.options - {"compares", "moved", "rose", "fell"}
        previous = previous.but(comparisons=kept, options=options)
    if said.by and not said.extremes:
        previous = previous.but(extremes=(), limit=None)
    if said.choices:
        previous = previous.but(options=previous.options - {"compares"})
    given = {name: value for name, value in said if value}
    return previous.but(**given | {"options": said.options | previous.options})
