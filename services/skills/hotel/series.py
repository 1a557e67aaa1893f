"""A period's figures day by day, or by week, month or quarter."""

from collections.abc import Iterator, Sequence

from counterfoil_contracts.arr_ingest.periods import Group, Period
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_skills import AgentTurn
from counterfoil_text.calendar import Days, Unit
from skills.hotel.group_filter import GroupFilter
from skills.hotel.scope import Scope, days_of
from skills.hotel.tools import fetch_periods

_MAX_STEPS = 53


async def fetch_series(
    turn: AgentTurn, periods: Sequence[Period], step: Unit, group_filter: GroupFilter
) -> list[Period]:
    """The same periods, with one group for each step, and narrowed to `group_filter`."""
    if not (with_data := [period for period in periods if period.days]):
        return []
    properties = tuple(dict.fromkeys(period.property for period in with_data))
    if step == "day" and not group_filter:
        spans = tuple(dict.fromkeys(map(days_of, with_data)))
        return await fetch_periods(
            turn, Scope(periods=spans, properties=properties), "business_date"
        )
    steps = tuple(dict.fromkeys(days for period in with_data for days in _steps(period, step)))
    if len(steps) > _MAX_STEPS:
        raise InvalidRequest(
            Text(
                "I can list up to {count} days or weeks at once. Ask about a shorter period, or "
                "by month.",
                count=_MAX_STEPS,
            )
        )
    parts = await fetch_periods(turn, Scope(periods=steps, properties=properties), with_data[0].by)
    by_property_and_step = {(part.property, days_of(part)): part for part in parts}
    return [
        period.model_copy(
            update={
                "by": "business_date",
                "totals": tuple(group_filter.totals(period)),
                "groups": tuple(
                    Group(name=str(days), **dict(figures))
                    for days in _steps(period, step)
                    for figures in group_filter.totals(by_property_and_step[period.property, days])
                ),
            }
        )
        for period in with_data
    ]


def _steps(period: Period, step: Unit) -> Iterator[Days]:
    """The steps that have a committed day, cut to the period."""
    for days in dict.fromkeys(Days.around(day.business_date, step) for day in period.days):
        yield Days(first=max(days.first, period.first), last=min(days.last, period.last))
