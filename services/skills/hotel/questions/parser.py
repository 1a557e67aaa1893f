"""Makes a question of a message's terms."""

from collections.abc import Iterator
from typing import get_args

from skills.hotel.cues import mentions
from skills.hotel.questions.question import CHOICE_KINDS, Breakdown, Choice, Option, Question
from skills.hotel.questions.terms import Term, excluded, names_of
from skills.hotel.scope import ScopeReading

OF_ALL_ROOMS = {"cancellations", "no_shows", "complimentary", "house_use", "rooms_left"}
KINDS_OF_ROOM = OF_ALL_ROOMS | {"arrivals", "departures"}

_VERBS = ("sold", "sell")
"""They name a figure only if nothing else does, unlike in "sold the most nights"."""
_COUNTED_IN_ROOMS = KINDS_OF_ROOM | {"rooms_occupied", "rooms_available"}


def parse_question(
    terms: list[Term], scope: ScopeReading, message: str, previous: Question | None
) -> Question:
    """`previous` is the last question that was answered. It gives what a follow-up leaves out."""
    said, options = _as_said(terms, scope, message), names_of(terms, "option")
    if previous and (not said.measures or "follows" in options):
        said = _following(said, previous, dated=scope.dated)
    has_two_sides = len(said.choices) > 1 or len(names_of(terms, "hotel")) > 1
    if has_two_sides and not said.comparisons and mentions("leads_or_trails", message):
        said = said.but(options=said.options - {"rose", "fell"} | {"compares"})
    if (unit := scope.dates.series) and unit != "year" and unit not in said.by:
        said = said.but(by=(*said.by, unit))
    by, several_days = said.by, any(days.count > 1 for days in scope.periods)
    if "trend" in options and not said.by_time:
        by += ("month" if any(days.count > 92 for days in scope.periods) else "day",)
    by = by or _implied_by(said, terms, scope, message)
    if "breakdown" in options and len(said.choices) > 1:  # "the split between OTAs and direct"
        said = said.but(options=said.options | {"share"})
    if "average" in options and several_days and not said.names_a_ratio:
        said = said.but(options=said.options | {"per_day"})
    return said.but(by=by)


def _implied_by(
    said: Question, terms: list[Term], scope: ScopeReading, message: str
) -> tuple[Breakdown, ...]:
    """What a ranking, a mix or a breakdown is among, if other words than "by" say so."""
    chosen = [choice.name for choice in said.choices if not choice.exclude]
    if chosen == ["accounts"] and (said.extremes or "share" not in said.options):
        return ("company",)
    if said.choices or (said.extremes and len(scope.periods) > 1 and not said.is_a_change):
        return ()
    several_hotels = len(names_of(terms, "hotel")) > 1
    if said.extremes:
        is_of_whole_hotels = not {"occupancy", "revpar"}.isdisjoint(said.measures)
        among_hotels = (
            several_hotels
            or names_of(terms, "everywhere")
            or mentions("among_hotels", message)
            or (is_of_whole_hotels and mentions("who", message))
        )
        return ("property",) if among_hotels else ()
    splits = "breakdown" in names_of(terms, "option") and not several_hotels
    return ("channel",) if splits or mentions("mix", message) else ()


def left_over(terms: list[Term], scope: ScopeReading) -> Iterator[int]:
    """The places of unknown words, of stray negations, and of a wrong number of hotels."""
    used = excluded(terms, CHOICE_KINDS)[1] | excluded(terms, ["hotel"])[1]
    for place, term in enumerate(terms):
        stray_negation = term.kind == "negation" and place not in used
        miscounts = term.kind == "everywhere" and term.number not in (None, len(scope.hotels))
        if term.kind == "unknown" or stray_negation or miscounts:
            yield place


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
    if len(scope.hotels) == 1 and choices_in(terms) and mentions("which_firm", message):
        by = tuple(name for name in by if name != "property")
    if by == ("property",) and "accounts" in names_of(terms, "business"):
        by += ("company",) if names_of(terms, "extreme") and mentions("in_each", message) else ()
    bases = names_of(terms, "basis")
    return Question.model_validate(
        {
            "measures": _measures(terms, message),
            "amounts": names_of(terms, "amount"),
            "by": by,
            "choices": choices_in(terms),
            "basis": next((basis for basis in bases if basis != "stay"), "stay") if bases else None,
            "comparisons": comparisons,
            "has_baseline": dates.has_baseline,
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
    if names_of(terms, "agency") and mentions("the_hotel_pays", message):
        return ("commission",)
    if mentions("ranks_by_rate", message):
        return ("adr",)
    return ("volume",) if mentions("ranks_by_rooms", message) else measures


def _following(said: Question, previous: Question, *, dated: bool) -> Question:
    """What the message doesn't mention stays as it was. New dates bring their own comparison."""
    if dated:
        kept = tuple(name for name in previous.comparisons if name != "last_year")
        options = previous.options - {"compares", "moved", "rose", "fell"}
        previous = previous.but(comparisons=kept, options=options, has_baseline=False)
    if said.by and not said.extremes:
        previous = previous.but(extremes=(), limit=None)
    if said.choices:
        previous = previous.but(options=previous.options - {"compares"})
    given = {name: value for name, value in said if value}
    return previous.but(**given | {"options": said.options | previous.options})
