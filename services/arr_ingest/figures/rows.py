"""Puts the readings of each report, and of each side, together into rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arr_ingest.figures.calendars import WEEKDAYS
from arr_ingest.figures.checks import check_size
from arr_ingest.figures.comparisons import Comparison
from arr_ingest.figures.hotels import Hotel
from arr_ingest.figures.metrics import changes, values_of
from arr_ingest.figures.selection import Group, Reading, Selection, Sums, totals_of
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    Dimension,
    FigureRow,
    FiguresQuery,
)


class Part(NamedTuple):
    """What one report gives to the result."""

    selection: Selection
    ours: Reading
    comparison: Comparison | None


@dataclass(frozen=True)
class _Table:
    """The sums of each group on one side, of every report."""

    by: tuple[Dimension, ...]
    sums: dict[Group, Sums]
    zeros: dict[Group, Sums]

    def get(self, group: Group) -> Sums:
        return self.zeros.get(_stem(self.by, group), {}) | self.sums.get(group, {})


def rows_of(query: FiguresQuery, hotels: Sequence[Hotel], parts: Sequence[Part]) -> list[FigureRow]:
    return _rows(query, query.by, hotels, parts) if query.by else totals(query, hotels, parts)


def totals(query: FiguresQuery, hotels: Sequence[Hotel], parts: Sequence[Part]) -> list[FigureRow]:
    return _rows(query, (), hotels, parts)


def _rows(
    query: FiguresQuery, by: tuple[Dimension, ...], hotels: Sequence[Hotel], parts: Sequence[Part]
) -> list[FigureRow]:
    comparisons = [part.comparison for part in parts if part.comparison]
    alike = [each.for_rows if by else each.for_totals for each in comparisons]
    sides = [[part.ours for part in parts]]
    if comparisons:
        sides += [[each.theirs for each in comparisons], *map(list, zip(*alike, strict=True))]
    booked_in = {g.currency for side in sides for reading in side for g in reading.sums}
    foreign = booked_in - {hotel.currency for hotel in hotels}
    tables = [_table(by, readings, foreign) for readings in sides]

    groups = {group for table in tables[:2] for group in _groups(table, foreign)}
    if by == ("property",):  # so that a hotel with no data is seen to have none
        shown = {group.values for group in groups}
        groups |= {Group((h.property,), h.currency) for h in hotels if (h.property,) not in shown}
    check_size(len(groups))

    forecasts: dict[Group, int] = {}
    for part in parts:
        for group, count in part.ours.forecast_nights.items():
            key = group if by else Group((), group.currency)
            forecasts[key] = forecasts.get(key, 0) + count

    rows = []
    for group in sorted(groups, key=lambda group: _place(by, group)):
        row: dict[str, Any] = dict(zip(by, group.values, strict=True), currency=group.currency)
        values, *compared = (values_of(t.get(group), query.metrics, group.currency) for t in tables)
        row |= values
        if group in forecasts:
            row["forecast_nights"] = forecasts[group]
        if compared:
            row["compared"] = compared[0]
            row["change"], row["change_percent"] = changes(compared[1], compared[2])
            if compared[1:] != [values, compared[0]]:
                row["partial_change"] = any(v is not None for v in row["change"].values())
        rows.append(FigureRow.model_validate(row))
    return rows


def _table(by: tuple[Dimension, ...], readings: Iterable[Reading], foreign: set[str]) -> _Table:
    table = _Table(by, {}, {})
    for reading in readings:
        for merged, found in ((table.sums, reading.sums), (table.zeros, reading.zeros)):
            if not by:
                found = {Group((), currency): sums for currency, sums in totals_of(found).items()}
            for group, sums in found.items():
                merged[group] = merged.get(group, {}) | sums
    # A currency that is no hotel's own is known to be absent wherever there is an export.
    for group, zeros in list(table.zeros.items()):
        table.zeros.update({Group(group.values, currency): zeros for currency in foreign})
    return table


def _groups(table: _Table, foreign: set[str]) -> Iterable[Group]:
    """Those with bookings or nights, and a day or a hotel that is known to have had none."""
    groups = set(table.sums)
    if not set(table.by) & set(BOOKING_DIMENSIONS):
        filled = {group.values for group in groups if group.currency in foreign}
        groups |= {g for g in table.zeros if g.currency not in foreign and g.values not in filled}
    # A compared day with no counterpart, such as 31 January beside February, has no row.
    dated = [place for place, name in enumerate(table.by) if name in ("day", "week")]
    return (group for group in groups if all(group.values[place] for place in dated))


def _stem(by: tuple[Dimension, ...], group: Group) -> Group:
    """The group of its slot."""
    values = zip(by, group.values, strict=True)
    return Group(tuple(None if n in BOOKING_DIMENSIONS else v for n, v in values), group.currency)


def _place(by: tuple[Dimension, ...], group: Group) -> tuple[Any, ...]:
    values = zip(by, group.values, strict=True)
    return *(WEEKDAYS.index(v) if n == "weekday" else v or "" for n, v in values), group.currency
