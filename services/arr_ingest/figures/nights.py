"""Sums of History and Forecast, and of the budget for the same nights."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import sqlalchemy as sa

from arr_ingest.figures import notices
from arr_ingest.figures.calendars import days_from
from arr_ingest.figures.metrics import with_divisors
from arr_ingest.figures.selection import Reading, Selection, add
from arr_ingest.tables import budgets, nights, snapshots
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import Metric, SourceVersion
from counterfoil_runtime.ledger import Db, among

Measures = Mapping[Metric, sa.ColumnElement[Any]]
# A budget that is spread over days holds thirds and sevenths, which must add up to a whole again.
_BUDGET_DIGITS = 8


async def read_nights(db: Db, selection: Selection) -> Reading:
    wanted, night = _nights_of(selection)
    numerators: dict[Metric, sa.ColumnElement[Any]] = {
        "occupancy": night.c.rooms_occupied * 100,
        "adr": night.c.room_revenue,
        "revpar": night.c.room_revenue,
    }
    metrics = with_divisors(selection.metrics)
    sums = (sa.func.sum(numerators[m] if m in numerators else night.c[m]) for m in metrics)
    found = (sa.func.json_agg(c) for c in (wanted.c.offset, night.c.snapshot_id, night.c.history))
    rows = await db.execute(
        sa.select(wanted.c.property, wanted.c.slot, *found, *sums)
        .join_from(wanted, night, sa.true())
        .group_by(wanted.c.property, wanted.c.slot)
    )

    reading, span = Reading(), days_from(selection.first, selection.last)
    snapshot_ids: set[int] = set()
    forecasts: defaultdict[int, list[date]] = defaultdict(list)
    for property, slot, offsets, ids, history, *amounts in rows:
        group = selection.groups[slot]
        add(reading.sums.setdefault(group, {}), zip(metrics, amounts, strict=True))
        reading.forecast_nights[group] = reading.forecast_nights.get(group, 0) + history.count(
            False
        )
        reading.coverage.setdefault(property, {}).update((span[n], 0) for n in offsets)
        snapshot_ids.update(ids)
        for offset, id, is_history in zip(offsets, ids, history, strict=True):
            if not is_history:
                forecasts[id].append(span[offset])
    await _cite_snapshots(db, selection, reading, snapshot_ids, forecasts)
    return reading


async def read_budget(db: Db, selection: Selection) -> Reading:
    """A budget has no rooms available, so occupancy and RevPAR rest on those of the hotel."""
    wanted, night = _nights_of(selection)
    is_known = night.c.rooms_available.is_not(None)
    measures: Measures = {
        "rooms_occupied": budgets.c.rooms,
        "rooms_available": night.c.rooms_available,
        "occupancy": sa.case((is_known, budgets.c.rooms * 100)),
        "room_revenue": budgets.c.room_revenue,
        "adr": budgets.c.room_revenue,
        "revpar": sa.case((is_known, budgets.c.room_revenue)),
    }
    metrics = with_divisors(selection.metrics)
    sums = (sa.func.round(sa.func.sum(measures[m]), _BUDGET_DIGITS) for m in metrics)
    budget = (budgets.c.property == wanted.c.property) & (budgets.c.night == wanted.c.night)
    spread = sa.func.json_agg(wanted.c.offset).filter(budgets.c.spread)
    rows = await db.execute(
        sa.select(
            wanted.c.property, wanted.c.slot, sa.func.json_agg(wanted.c.offset), spread, *sums
        )
        .select_from(wanted.join(budgets, budget).outerjoin(night, sa.true()))
        .group_by(wanted.c.property, wanted.c.slot)
    )

    reading, span = Reading(), days_from(selection.first, selection.last)
    shares: set[tuple[str, date]] = set()
    for property, slot, offsets, spread_offsets, *amounts in rows:
        add(reading.sums.setdefault(selection.groups[slot], {}), zip(metrics, amounts, strict=True))
        reading.coverage.setdefault(property, {}).update((span[n], 0) for n in offsets)
        shares.update((property, span[n]) for n in spread_offsets or ())
    reading.warnings += notices.spread_budget(selection.query, shares)
    return reading


def _nights_of(selection: Selection) -> tuple[sa.Subquery, sa.FromClause]:
    """The nights that are wanted, and the row that counts for each: one probe of the key."""
    hotels = selection.table()
    slots = sa.func.unnest(hotels.c.slots).table_valued("slot", with_ordinality="number")
    slots = slots.render_derived()
    offset = sa.cast(slots.c.number, sa.Integer) - 1
    day = sa.literal(selection.first, sa.Date) + offset
    wanted = (
        sa.select(hotels.c.property, slots.c.slot, offset.label("offset"), day.label("night"))
        .join_from(hotels, slots, sa.true())
        .where(slots.c.slot > 0)
        .subquery()
    )
    counts = (
        nights.select()
        .where(nights.c.property == wanted.c.property, nights.c.night == wanted.c.night)
        .where(nights.c.as_of <= selection.as_of if selection.as_of else sa.true())
        .order_by(nights.c.history.desc(), nights.c.as_of.desc(), nights.c.decision_no.desc())
        .limit(1)
    )
    return wanted, counts.lateral()


async def _cite_snapshots(
    db: Db,
    selection: Selection,
    reading: Reading,
    ids: Iterable[int],
    forecasts: Mapping[int, list[date]],
) -> None:
    cited = sa.select(*snapshots.c["id", "property", "as_of", "version_no", "warnings"])
    rows = await db.execute(cited.where(among(snapshots.c.id, ids)))
    own_warnings, books = [], []
    for id, property, as_of, version_no, warnings in rows:
        version = SourceVersion(
            property=property,
            report="history_forecast",
            day=as_of,
            version_no=version_no,
            id=id,
        )
        reading.versions.append(version)
        own_warnings += [(version, Notice.model_validate(warning)) for warning in warnings]
        if id in forecasts:
            books.append(version)
            reading.on_the_books.setdefault(property, []).extend(forecasts[id])
            if selection.query.compare == "pickup":
                # A snapshot that stands on both sides tells nothing of what was booked between.
                is_ours = selection.as_of == selection.query.as_of
                if is_ours and selection.query.since and as_of <= selection.query.since:
                    reading.coverage[property] |= dict.fromkeys(forecasts[id], 1)
    reading.warnings += notices.old_books(selection, books) + notices.of_snapshots(own_warnings)
