"""Tries a rule set on a period. It reads the stored rows, so it parses no file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import accumulate

import sqlalchemy as sa

from arr_ingest import access, moved_bookings, rule_sets
from arr_ingest.comparison import figure_changes
from arr_ingest.day_rules import CurrentVersion, current_versions, no_exports
from arr_ingest.periods import get_period
from arr_ingest.processor.money import average
from arr_ingest.processor.records import SOURCE_TAGS
from arr_ingest.processor.trial import DayTrial, try_rows
from arr_ingest.tables import facts
from counterfoil_contracts.arr_ingest.days import Breakdown, ChannelFigures, Figures
from counterfoil_contracts.arr_ingest.periods import GetPeriod, Period
from counterfoil_contracts.arr_ingest.reprocessing import (
    FailingDay,
    PeriodTrial,
    TryRuleSetOnPeriod,
)
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_runtime.children import Limits, run_in_child
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db, fitting
from counterfoil_runtime.work import Work

feature = Feature()

_LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=120)
_ROWS_AT_ONCE = 20_000
_ROWS = sa.select(
    *(facts.c[name] for name in ("row_no", *SOURCE_TAGS) if name != "property"),
    moved_bookings.has_moved(facts).label("moved"),
).order_by(facts.c.arrival, facts.c.row_no)


@feature.handles(TryRuleSetOnPeriod)
async def try_on_period(query: TryRuleSetOnPeriod, work: Work) -> PeriodTrial:
    access.require_reader(work.actor, query.property)
    checked = await rule_sets.checked(query.text)
    if not (days := await current_versions(work.db, query.property, query.first, query.last)):
        raise no_exports(query.property, query.first, query.last)
    before = _breakdown_of(await get_period(GetPeriod(**dict(query)), work))
    trials = await try_days(work.db, days, checked.rules)
    failing = [FailingDay(business_date=day, error=t.error) for day, t in trials.items() if t.error]
    after = _sum(line for trial in trials.values() for line in trial.channels)
    return PeriodTrial(
        rule_set_sha256=checked.rules.sha256(),
        day_count=len(days),
        failing_days=fitting(failing),
        figures=() if failing else figure_changes(before, after),
        warnings=checked.warnings,
    )


async def try_days(db: Db, days: Sequence[CurrentVersion], rules: RuleSet) -> dict[date, DayTrial]:
    """Takes the days in parts of about `_ROWS_AT_ONCE` rows, to bound its memory."""
    parts: defaultdict[int, list[int]] = defaultdict(list)
    for day, rows_so_far in zip(days, accumulate(day.record_count for day in days), strict=True):
        parts[rows_so_far // _ROWS_AT_ONCE].append(day.id)
    trials = {day.business_date: DayTrial() for day in days}
    for ids in parts.values():
        found = await db.execute(_ROWS.where(facts.c.version_id.in_(ids)))
        rows = [dict(row) for row in found.mappings()]
        trials |= await run_in_child(partial(try_rows, rows, rules), _LIMITS)
    return trials


def _breakdown_of(period: Period) -> Breakdown:
    return _sum(ChannelFigures(channel=group.name, **dict(group)) for group in period.groups)


def _sum(lines: Iterable[ChannelFigures]) -> Breakdown:
    by_channel: defaultdict[tuple[str, str], list[Figures]] = defaultdict(list)
    by_currency: defaultdict[str, list[Figures]] = defaultdict(list)
    for line in lines:
        by_channel[line.channel, line.currency].append(line)
        by_currency[line.currency].append(line)
    return Breakdown(
        totals=tuple(map(_added, by_currency.values())),
        channels=tuple(
            ChannelFigures(channel=channel, **dict(_added(alike)))
            for (channel, _), alike in by_channel.items()
        ),
    )


def _added(lines: list[Figures]) -> Figures:
    room_nights = sum(line.room_nights for line in lines)
    revenue = sum((line.revenue for line in lines), Decimal(0))
    return Figures(
        currency=lines[0].currency,
        rooms=sum(line.rooms for line in lines),
        rooms_sold=sum(line.rooms_sold for line in lines),
        room_nights=room_nights,
        revenue=revenue,
        arr=average(revenue, room_nights, lines[0].currency),
    )
