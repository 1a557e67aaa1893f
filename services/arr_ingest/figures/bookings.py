"""Sums of arrivals."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from arr_ingest import moved_bookings
from arr_ingest.figures import cancellations, notices, rollup, stays
from arr_ingest.figures.calendars import days_from
from arr_ingest.figures.cancellations import STATUSES, counts_as
from arr_ingest.figures.checks import check_size
from arr_ingest.figures.filters import value_in
from arr_ingest.figures.metrics import with_divisors
from arr_ingest.figures.selection import Group, Reading, Selection, add
from arr_ingest.tables import LONG_STAY_NIGHTS, days, facts
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    MAX_FIGURE_ROWS,
    Metric,
)
from counterfoil_runtime.ledger import Db, among

Exporters = Mapping[Metric, Collection[str]]
"""For cancellations and no-shows, the hotels whose exports include them."""


async def read_bookings(db: Db, selection: Selection) -> Reading:
    found = await stays.find_versions(db, selection)
    version_ids = [version.id for version in found]
    reading = Reading(versions=found)
    exported: defaultdict[str, set[date]] = defaultdict(set)
    for version in found:
        exported[version.property].add(version.day)
    exporters = {
        metric: await cancellations.hotels_that_export(db, metric, exported)
        for metric in selection.metrics
        if metric in STATUSES
    }
    _cover(reading, selection, exported, exporters)
    if not found:
        return reading

    await _add_up(db, reading, selection, version_ids)
    reading.warnings += notices.provisional(reading.versions)
    reading.warnings += await moved_bookings.warning_of(db, version_ids)
    for metric, hotels in exporters.items():
        reading.warnings += notices.not_exported(metric, exported.keys() - hotels)
    if selection.query.basis != "arrival":
        before = days_from(selection.first - timedelta(LONG_STAY_NIGHTS), selection.first)[:-1]
        lacking = {hotel: set(before) - have for hotel, have in exported.items()}
        reading.warnings += notices.earlier_days_missing(lacking)
    if "market_code" in selection.query.dimensions():
        reading.warnings += notices.no_market_codes(await _without_market_codes(db, version_ids))
    return reading


def _cover(
    reading: Reading, selection: Selection, exported: Mapping[str, set[date]], exporters: Exporters
) -> None:
    """On a day with an export, no booking means zero."""
    looks_back = selection.query.basis != "arrival"
    for property, have in exported.items():
        slots = selection.slots_of(property)
        coverage = reading.coverage[property] = dict.fromkeys(slots.keys() & have, 0)
        if looks_back:
            coverage |= {day: _gaps_before(day, have) for day in coverage}
        metrics = with_divisors(selection.metrics)
        zeros = [(m, 0) for m in metrics if m not in exporters or property in exporters[m]]
        for slot in {slots[day] for day in coverage}:
            add(reading.zeros.setdefault(selection.groups[slot], {}), zeros)


def _gaps_before(day: date, exported: Collection[date]) -> int:
    """A bit for each of the days before that has no export, and whose guests may still be here."""
    earlier = range(1, LONG_STAY_NIGHTS + 1)
    return sum(1 << n for n in earlier if day - timedelta(n) not in exported)


async def _add_up(db: Db, reading: Reading, selection: Selection, version_ids: list[int]) -> None:
    source = rollup if rollup.can_answer(selection) else moved_bookings
    rows, by = await source.counted_rows(db, version_ids), selection.query.by
    if "channel" in selection.query.dimensions() and STATUSES.keys() & selection.metrics:
        rows = await cancellations.with_channels(db, rows)
    rows = stays.counted_stays(selection, rows)
    metrics = with_divisors(selection.metrics)
    counted = [counts_as(rows, metric) for metric in metrics if metric in STATUSES]
    if len(counted) < len(metrics):
        counted.append(_holds_a_room(rows))
    own = [name for name in by if name in BOOKING_DIMENSIONS]
    keys = (*rows.c["slot", "currency"], *(value_in(rows, name).label(name) for name in own))
    sums = sa.select(*keys, *_measures(rows, metrics)).where(sa.or_(*counted)).group_by(*keys)
    lines = (await db.execute(sums.limit(MAX_FIGURE_ROWS + 1))).all()
    check_size(len(lines))
    for line in lines:
        values = selection.groups[line.slot].values
        named = (getattr(line, n) if n in own else v for n, v in zip(by, values, strict=True))
        group = Group(tuple(named), line.currency)
        add(reading.sums.setdefault(group, {}), zip(metrics, line[len(keys) :], strict=True))


def _holds_a_room(rows: sa.FromClause) -> sa.ColumnElement[bool]:
    return rows.c.outcome.in_(("sold", "zeroed"))


def _measures(rows: sa.FromClause, metrics: Sequence[Metric]) -> list[sa.ColumnElement[Any]]:
    net, gross, room_nights = (
        sa.func.sum(rows.c[f"counted_{name}"])
        for name in ("revenue", "opera_revenue", "room_nights")
    )
    measures: dict[Metric, sa.ColumnElement[Any]] = {
        "rooms": sa.func.sum(sa.case((_holds_a_room(rows), rows.c.rooms), else_=0)),
        "rooms_sold": sa.func.sum(sa.case((rows.c.outcome == "sold", rows.c.rooms), else_=0)),
        "room_nights": room_nights,
        "length_of_stay": room_nights,
        "revenue": net,
        "arr": net,
        "opera_revenue": gross,
        "opera_arr": gross,
        "commission": gross - net,
    }
    for metric in STATUSES.keys() & metrics:
        # Null where there is none: `Reading.zeros` tells whether that means zero.
        measures[metric] = sa.func.sum(sa.case((counts_as(rows, metric), 1)))
    return [measures[metric].label(f"sum_of_{metric}") for metric in metrics]


async def _without_market_codes(db: Db, version_ids: list[int]) -> list[tuple[str, date]]:
    """A version has them in all of its rows or in none, so its first row tells."""
    of_the_day = facts.c.version_id == days.c.current_version_id
    lacks_it = sa.select(facts.c.market_code.is_(None)).where(of_the_day).limit(1)
    found = sa.select(days.c.property, days.c.business_date).where(
        among(days.c.current_version_id, version_ids), lacks_it.scalar_subquery()
    )
    return [(property, day) for property, day in await db.execute(found)]
