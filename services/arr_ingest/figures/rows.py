"""Puts the readings of each report, and of each side, together into rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from arr_ingest.figures.calendars import WEEKDAYS
from arr_ingest.figures.checks import check_size
from arr_ingest.figures.comparisons import Comparison
from arr_ingest.figures.hotels import Hotel
from arr_ingest.figures.metrics import Values, changes, values_of
from arr_ingest.figures.selection import Group, Reading, Sums, totals_of
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    Dimension,
    FigureRow,
    FiguresQuery,
)

By = tuple[Dimension, ...]


class _Table:
    """One side's values for each group, from the readings of each report."""

    def __init__(
        self, query: FiguresQuery, by: By, readings: Sequence[Reading], foreign: set[str]
    ) -> None:
        self._metrics, self._by, self._foreign = query.metrics, by, foreign
        self._sums = _merged(by, (reading.sums for reading in readings))
        self._zeros = _merged(by, (reading.zeros for reading in readings))
        # A currency that is no hotel's own is known to be absent wherever there is an export.
        for group, zeros in list(self._zeros.items()):
            self._zeros.update({Group(group.values, currency): zeros for currency in foreign})

    def values(self, group: Group) -> Values:
        sums = self._sums.get(group, {})
        if self._zeros:
            sums = self._zeros.get(_of_slot(self._by, group), {}) | sums
        return values_of(sums, self._metrics, group.currency)

    def groups(self) -> set[Group]:
        """Those with bookings or nights, and a day or a hotel that is known to have had none."""
        groups = set(self._sums)
        if set(self._by).isdisjoint(BOOKING_DIMENSIONS):
            filled = {group.values for group in groups if group.currency in self._foreign}
            empty = (group for group in self._zeros if group.values not in filled)
            groups |= {group for group in empty if group.currency not in self._foreign}
        # A compared day with no counterpart, such as 31 January beside February, has no row.
        for place, name in enumerate(self._by):
            if name in ("day", "week"):
                groups = {group for group in groups if group.values[place]}
        return groups


def rows_of(
    query: FiguresQuery,
    by: By,
    hotels: Sequence[Hotel],
    readings: Sequence[Reading],
    comparisons: Sequence[Comparison],
) -> tuple[FigureRow, ...]:
    """Without `by`, the totals."""
    compared = [each.theirs.reading for each in comparisons]
    booked_in = {group.currency for reading in (*readings, *compared) for group in reading.sums}
    foreign = booked_in - {hotel.currency for hotel in hotels}
    ours, theirs = (_Table(query, by, side, foreign) for side in (readings, compared))
    alike = [each.for_rows if by else each.for_totals for each in comparisons]
    is_partial = alike != list(zip(readings, compared, strict=False))
    partial = [_Table(query, by, side, foreign) for side in zip(*alike, strict=True) if is_partial]

    groups = ours.groups() | theirs.groups()
    if by == ("property",):  # so that a hotel with no data is seen to have none
        shown = {group.values for group in groups}
        groups |= {Group((h.property,), h.currency) for h in hotels if (h.property,) not in shown}
    check_size(len(groups))
    forecasts = Counter[Group]()
    for reading in readings:
        for group, count in reading.forecast_nights.items():
            forecasts[group if by else Group((), group.currency)] += count

    rows = []
    for group in sorted(groups, key=lambda group: _place(by, group)):
        now = ours.values(group)
        row: dict[Any, Any] = dict(zip(by, group.values, strict=True), currency=group.currency)
        if group in forecasts:
            row["forecast_nights"] = forecasts[group]
        if comparisons:
            whole = [now, theirs.values(group)]
            both = [table.values(group) for table in partial] or whole
            row["compared"] = whole[1]
            row["change"], row["change_percent"] = changes(*both)
            if both != whole and any(value is not None for value in row["change"].values()):
                row["partial_change"] = True
        rows.append(FigureRow.model_validate(row | now))
    return tuple(rows)


def _merged(by: By, tables: Iterable[dict[Group, Sums]]) -> dict[Group, Sums]:
    merged: dict[Group, Sums] = {}
    for table in tables:
        found = table if by else {Group((), name): sums for name, sums in totals_of(table).items()}
        merged |= (
            {group: merged.get(group, {}) | sums for group, sums in found.items()}
            if merged
            else found
        )
    return merged


def _of_slot(by: By, group: Group) -> Group:
    values = zip(by, group.values, strict=True)
    return Group(tuple(None if n in BOOKING_DIMENSIONS else v for n, v in values), group.currency)


def _place(by: By, group: Group) -> tuple[Any, ...]:
    values = zip(by, group.values, strict=True)
    return *(WEEKDAYS.index(v) if n == "weekday" else v or "" for n, v in values), group.currency
