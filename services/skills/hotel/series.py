"""A period's figures day by day, or by week, month or quarter."""

from collections.abc import Iterator, Sequence

from counterfoil_contracts.arr_ingest.periods import Group, Period
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_skills import AgentTurn
from counterfoil_text.calendar import Days, Unit
from skills.hotel.facts import fetch
from skills.hotel.scope import Scope
from skills.hotel.selection import Selection
from skills.hotel.telling import days_of
from skills.hotel.words import phrase

MAX_STEPS = 53


async def by_step(
    turn: AgentTurn, wholes: Sequence[Period], step: Unit, selection: Selection
) -> list[Period]:
    """Each whole with its steps for groups, and the selection's sum for its total."""
    if not (held := [whole for whole in wholes if whole.days]):
        return []
    properties = tuple(dict.fromkeys(whole.property for whole in held))
    if step == "day" and not selection:
        spans = tuple(dict.fromkeys(map(days_of, held)))
        return await fetch(turn, Scope(periods=spans, properties=properties), "business_date")
    steps = tuple(dict.fromkeys(days for whole in held for days in _steps(whole, step)))
    if len(steps) > MAX_STEPS:
        raise InvalidRequest(phrase("too_many_steps", turn.run.language, count=MAX_STEPS))
    parts = await fetch(turn, Scope(periods=steps, properties=properties), held[0].by)
    by_place = {(part.property, days_of(part)): part for part in parts}
    return [
        whole.model_copy(
            update={
                "by": "business_date",
                "totals": tuple(selection.sums(whole)),
                "groups": tuple(
                    Group(name=str(days), **dict(figures))
                    for days in _steps(whole, step)
                    for figures in selection.sums(by_place[whole.property, days])
                ),
            }
        )
        for whole in held
    ]


def _steps(whole: Period, step: Unit) -> Iterator[Days]:
    """Those that have a committed day, cut to the period."""
    for days in dict.fromkeys(Days.around(day.business_date, step) for day in whole.days):
        yield Days(first=max(days.first, whole.first), last=min(days.last, whole.last))
