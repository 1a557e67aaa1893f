"""Sums of History and Forecast, and of the budget for the same nights."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from arr_ingest.figures import notices
from arr_ingest.figures.calendars import days_from
from arr_ingest.figures.metrics import with_divisors
from arr_ingest.figures.selection import Reading, Selection, add, hotels_in
from arr_ingest.tables import budgets, nights, snapshots
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import Metric, SourceVersion
from counterfoil_runtime.ledger import Db, among

Statement = sa.Select[*tuple[Any, ...]]

_hotels = hotels_in(sa.bindparam("hotels", type_=sa.Text))
_slots = (
    sa.func.unnest(_hotels.c.slots).table_valued("slot", with_ordinality="number").render_derived()
)
_offset = sa.cast(_slots.c.number, sa.Integer) - 1
_WANTED = (
    sa.select(_hotels.c.property, _slots.c.slot, _offset.label("offset"))
    .add_columns((sa.bindparam("first", type_=sa.Date) + _offset).label("night"))
    .join_from(_hotels, _slots, sa.true())
    .where(_slots.c.slot > 0)
    .subquery()
)
_NIGHT = (
    nights.select()
    .where(nights.c.property == _WANTED.c.property, nights.c.night == _WANTED.c.night)
    .where(nights.c.as_of <= sa.bindparam("as_of"))
    .order_by(nights.c.history.desc(), nights.c.as_of.desc(), nights.c.decision_no.desc())
    .limit(1)
    .lateral()
)
"""The row that counts for a night: one probe of the key, however many snapshots have it."""

_NUMERATORS: Mapping[Metric, sa.ColumnElement[Any]] = {
    "occupancy": _NIGHT.c.rooms_occupied * 100,
    "adr": _NIGHT.c.room_revenue,
    "revpar": _NIGHT.c.room_revenue,
}
# A budget has no rooms available, so its occupancy and RevPAR are of the nights that are known.
_is_known = _NIGHT.c.rooms_available.is_not(None)
_BUDGETED: Mapping[Metric, sa.ColumnElement[Any]] = {
    "rooms_occupied": budgets.c.rooms,
    "rooms_available": _NIGHT.c.rooms_available,
    "occupancy": sa.case((_is_known, budgets.c.rooms * 100)),
    "room_revenue": budgets.c.room_revenue,
    "adr": budgets.c.room_revenue,
    "revpar": sa.case((_is_known, budgets.c.room_revenue)),
}
# A month's budget is stored as thirtieths, which must add up to the whole again.
_BUDGET_DIGITS = 8


async def read_nights(db: Db, selection: Selection) -> Reading:
    metrics = with_divisors(selection.metrics)
    reading, span = Reading(), days_from(selection.first, selection.last)
    forecasts: dict[int, list[date]] = {}
    rows = await db.execute(_night_sums(metrics), _parameters(selection))
    for property, slot, found, *amounts in rows:
        group, coverage = selection.groups[slot], reading.coverage.setdefault(property, {})
        add(reading.sums.setdefault(group, {}), zip(metrics, amounts, strict=True))
        reading.forecast_nights.setdefault(group, 0)
        for offset, snapshot_id, is_history in found:
            coverage[span[offset]] = 0
            booked = forecasts.setdefault(snapshot_id, [])
            if not is_history:
                booked.append(span[offset])
                reading.forecast_nights[group] += 1
    await _cite_snapshots(db, reading, forecasts, metrics)
    return reading


async def read_budget(db: Db, selection: Selection) -> Reading:
    metrics = with_divisors(selection.metrics)
    reading, span = Reading(), days_from(selection.first, selection.last)
    shares: defaultdict[str, set[date]] = defaultdict(set)
    rows = await db.execute(_budget_sums(metrics), _parameters(selection))
    for property, slot, found, *amounts in rows:
        add(reading.sums.setdefault(selection.groups[slot], {}), zip(metrics, amounts, strict=True))
        reading.coverage.setdefault(property, {}).update((span[n], 0) for n, _ in found)
        shares[property].update(span[n] for n, is_spread in found if is_spread)
    reading.warnings += notices.spread_budget(selection.query, shares)
    return reading


def _parameters(selection: Selection) -> dict[str, object]:
    as_of = selection.as_of or date.max
    return {"hotels": selection.hotels_json(), "first": selection.first, "as_of": as_of}


@lru_cache(256)
def _night_sums(metrics: tuple[Metric, ...]) -> Statement:
    sums = (sa.func.sum(_NUMERATORS[m] if m in _NUMERATORS else _NIGHT.c[m]) for m in metrics)
    by_slot = _by_slot(_NIGHT.c.snapshot_id, _NIGHT.c.history).add_columns(*sums)
    return by_slot.join_from(_WANTED, _NIGHT, sa.true())


@lru_cache(256)
def _budget_sums(metrics: tuple[Metric, ...]) -> Statement:
    sums = (sa.func.round(sa.func.sum(_BUDGETED[m]), _BUDGET_DIGITS) for m in metrics)
    same_night = (budgets.c.property == _WANTED.c.property) & (budgets.c.night == _WANTED.c.night)
    by_slot = _by_slot(budgets.c.spread).add_columns(*sums)
    return by_slot.select_from(_WANTED.join(budgets, same_night).outerjoin(_NIGHT, sa.true()))


def _by_slot(*details: sa.ColumnElement[Any]) -> Statement:
    """A line for each hotel and slot, with the offset and these details of each of its nights."""
    found = sa.func.json_agg(sa.func.json_build_array(_WANTED.c.offset, *details))
    keys = _WANTED.c["property", "slot"]
    return sa.select(*keys, found).group_by(*keys)


async def _cite_snapshots(
    db: Db, reading: Reading, forecasts: Mapping[int, list[date]], metrics: Collection[Metric]
) -> None:
    """`forecasts` has each snapshot that was used, with its nights that are not history."""
    cited = sa.select(*snapshots.c["id", "property", "as_of", "version_no", "warnings"])
    rows = await db.execute(cited.where(among(snapshots.c.id, forecasts)))
    own_warnings = []
    for id, property, as_of, number, warnings in rows:
        version = SourceVersion(
            property=property, report="history_forecast", day=as_of, version_no=number, id=id
        )
        reading.versions.append(version)
        own_warnings += [
            (version, warning)
            for warning in map(Notice.model_validate, warnings)
            if warning.code != "empty_figures" or not {*warning.values}.isdisjoint(metrics)
        ]
        if forecasts[id]:
            reading.forecasts.append((version, forecasts[id]))
    reading.warnings += notices.of_snapshots(own_warnings)
