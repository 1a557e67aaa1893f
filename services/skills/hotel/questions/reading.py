"""Reads a message with the account's hotels, and if need be with their channels and codes."""

from collections.abc import Mapping

from counterfoil_contracts.arr_ingest.figures import MAX_PERIOD_DAYS
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import DAY, Days
from counterfoil_text.vocabulary import MAX_CHARACTERS
from skills.hotel.figure_tools import HotelValues, ValuesQuery, list_hotel_values
from skills.hotel.questions.terms import Rule, Term
from skills.hotel.questions.values import value_rules
from skills.hotel.replies import MAX_LISTED_PROPERTIES, NO_PROPERTY
from skills.hotel.scope import ScopeReading, read_scope
from skills.hotel.tools import list_hotel_properties

_MAY_BE_VALUES = {"agency", "business", "cannot", "unknown"}
_EARLIER_ARRIVALS = DAY * 90


async def read_message(turn: AgentTurn, earlier: str = "") -> ScopeReading | Reply:
    """A reply says why there is nothing to read it for."""
    if len(turn.request.message) + len(earlier) > MAX_CHARACTERS:
        too_long = Text(
            "I can read a question of up to {count:number} characters.", count=MAX_CHARACTERS
        )
        return Reply(answer=too_long, status="blocked")
    if not (known := (await turn.call(list_hotel_properties)).items):
        return Reply(answer=NO_PROPERTY)
    scope = read_scope(turn.request, known, turn.now, earlier)
    if scope.hotels:
        return scope
    # It doesn't reveal whether another account has such a property.
    answer = Text(
        "{name} is no property that you may see. Your properties: {properties}.",
        name=scope.properties,
        properties=[hotel.property for hotel in known[:MAX_LISTED_PROPERTIES]],
    )
    return Reply(answer=answer, status="blocked")


async def read_terms(
    turn: AgentTurn, scope: ScopeReading, own_words: str = "", *, needs_values: bool = False
) -> tuple[list[Term], Mapping[str, HotelValues]]:
    """The terms, and by hotel the values that they may name. `own_words` are of the kind `own`."""
    first = [Rule.of("own", "", own_words)]
    terms = scope.wording.terms(first=first)
    if not needs_values and _MAY_BE_VALUES.isdisjoint(term.kind for term in terms):
        return terms, {}
    values: dict[str, HotelValues] = {}
    for days in _windows(scope):
        properties = tuple(hotel.property for hotel in scope.hotels)
        query = ValuesQuery(properties=properties, first=days.first, last=days.last)
        for own in await turn.call(list_hotel_values, query):
            values[own.property] = own | values.get(own.property, own)
    return scope.wording.terms(first=first, names=value_rules(values)), values


def _windows(scope: ScopeReading) -> list[Days]:
    """The days to look for names in. A code that sold nothing on one day still exists."""
    periods = scope.periods or (Days.around(scope.today, "day"),)
    first = min(scope.today, *(days.first for days in periods)) - _EARLIER_ARRIVALS
    last = max(days.last for days in periods)
    if (last - first).days < MAX_PERIOD_DAYS:
        return [Days(first=first, last=last)]
    longest = DAY * (MAX_PERIOD_DAYS - 1)
    return [
        Days(first=max(d.first - _EARLIER_ARRIVALS, d.last - longest), last=d.last) for d in periods
    ]
