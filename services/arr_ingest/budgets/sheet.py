"""Reads a budget sheet into nights. What can't be read with certainty fails, and names its cell."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate, combinations
from typing import Literal, NamedTuple

from arr_ingest.budgets.amounts import check_units, names_a_unit, read_amounts
from arr_ingest.budgets.cells import WORDS, Cell, grids_in
from arr_ingest.budgets.dates import looks_like_a_period, read_periods
from arr_ingest.budgets.layout import Entry, Table, find_table
from counterfoil_contracts.i18n import Text
from counterfoil_text import Days
from counterfoil_text.calendar import DAY
from counterfoil_text.normalize import HAN, either, fold, plain

MAX_YEARS = 5

_TOTAL, _AVERAGE = (re.compile(either(WORDS[name])) for name in ("total", "average"))


class Night(NamedTuple):
    night: date
    rooms: Decimal
    room_revenue: Decimal
    spread: bool


def read_budget(
    content: bytes, currency: str, year: int | None = None, names: Collection[str] = ()
) -> list[Night]:
    """`names` are the hotel's code and names. A column Hotel may hold no other."""
    table = find_table(grids_in(content))
    entries = [entry for entry in table.entries if _role(entry) == "period"]
    if not entries:
        raise table.headings[0].fault(Text("no months or dates stand beside these figures."))
    _check_hotels(table.hotels, names)
    _check_notes(table, entries, currency)
    years = [_year(entry.year) if entry.year else year for entry in entries]
    periods = read_periods([entry.period for entry in entries], years, table.by_month)
    _check_periods(entries, periods, in_order=year is not None)

    totals = [entry for entry in table.entries if _role(entry) == "total"]
    cells = [cell for entry in entries for cell in entry.figures]
    cells += [cell for total in totals for cell in total.figures if _has_a_number(cell)]
    amounts = read_amounts(cells, currency, table.grid.delimiter)
    dated = list(zip(entries, periods, strict=True))
    _check_totals(totals, dated, amounts)
    _check_rooms_are_sold(table.headings[0], dated, amounts)
    return [
        night
        for entry, days in dated
        for night in _spread(days, amounts[entry.rooms], amounts[entry.room_revenue])
    ]


def _has_a_number(cell: Cell) -> bool:
    return any(map(str.isdigit, cell.text))


def _role(entry: Entry) -> Literal["period", "total", "note"]:
    """Figures under an unknown label are taken for a period's, so that none are lost unseen."""
    label = re.sub(f"(?<={HAN}) (?={HAN})", "", entry.period.text)  # 合 计
    if looks_like_a_period(entry.period):
        return "period"
    if _AVERAGE.search(label) or not any(map(_has_a_number, entry.figures)):
        return "note"
    return "total" if not label or _TOTAL.search(label) else "period"


def _check_hotels(cells: Sequence[Cell], names: Collection[str]) -> None:
    own = {fold(plain(name)) for name in names}
    if other := next((cell for cell in cells if cell.text not in own), None):
        raise other.fault(
            Text(
                "this is neither this hotel's code nor one of its names. Keep only this hotel's "
                "rows, and delete the column or add the name to the profile."
            )
        )


def _check_notes(table: Table, entries: Sequence[Entry], currency: str) -> None:
    """Titles and footnotes may state a unit. A remark beside a month's figures is left alone."""
    rows = {cell.row for entry in entries for cell in (entry.period, *entry.figures)}
    for cell in table.grid.cells:
        if cell.row not in rows or cell in table.headings or names_a_unit(cell):
            check_units(cell, currency)


def _year(cell: Cell) -> int:
    if year := re.fullmatch(r"(20\d\d) ?年?", cell.text):
        return int(year[1])
    raise cell.fault(Text("write a calendar year, such as 2026."))


def _check_periods(entries: Sequence[Entry], periods: Sequence[Days], in_order: bool) -> None:
    """With a year that was given for the whole sheet, January can't follow December."""
    seen: dict[date, Cell] = {}
    for entry, days in zip(entries, periods, strict=True):
        if other := next(filter(None, map(seen.get, _nights(days))), None):
            raise entry.period.fault(Text("{other} has this period too.", other=other.place))
        if abs(days.first.year - periods[0].first.year) >= MAX_YEARS:
            raise entry.period.fault(Text("a sheet covers at most {count} years.", count=MAX_YEARS))
        if in_order and days.first < next(reversed(seen), date.min):
            raise entry.period.fault(
                Text("this may belong to the next year. Write each month with its year.")
            )
        seen |= dict.fromkeys(_nights(days), entry.period)


def _check_totals(
    totals: Sequence[Entry], dated: Sequence[tuple[Entry, Days]], amounts: Mapping[Cell, Decimal]
) -> None:
    """A total must be the sum of some months in a row. Without a label, it must be that of all."""
    rounding = Decimal(len(dated)) / 2  # each row may have been rounded to a whole number
    for index in range(2):
        months: defaultdict[date, Decimal] = defaultdict(Decimal)
        for entry, days in dated:
            months[days.first.replace(day=1)] += amounts[entry.figures[index]]
        running = [Decimal(0), *accumulate(months[month] for month in sorted(months))]
        runs = [later - earlier for earlier, later in combinations(running, 2)]
        for total in (total for total in totals if total.figures[index] in amounts):
            cell, sums = total.figures[index], runs if total.period.text else running[-1:]
            if any(abs(amounts[cell] - each) <= rounding for each in sums):
                continue
            if not total.period.text:
                raise total.period.fault(Text("these figures have no month or day."))
            raise cell.fault(
                Text(
                    "the figures add up to {sum:number}. Correct this total, or delete it.",
                    sum=round(running[-1], 2),
                )
            )


def _check_rooms_are_sold(
    heading: Cell, dated: Sequence[tuple[Entry, Days]], amounts: Mapping[Cell, Decimal]
) -> None:
    """Rooms that stay the same while the occupancy changes are the hotel's size."""
    occupancies = {entry.occupancy.text for entry, _ in dated if entry.occupancy}
    rooms = {amounts[entry.rooms] for entry, _ in dated}
    nightly_rooms = {amounts[entry.rooms] / days.count for entry, days in dated}
    if len(occupancies) > 1 and 1 in (len(rooms), len(nightly_rooms)):
        raise heading.fault(
            Text(
                "these look like the rooms available, since they don't change with the occupancy. "
                "Give the room nights to be sold, under the heading Rooms sold."
            )
        )


def _nights(days: Days) -> list[date]:
    return [days.first + DAY * offset for offset in range(days.count)]


def _spread(days: Days, rooms: Decimal, revenue: Decimal) -> Iterator[Night]:
    for night in _nights(days):
        yield Night(night, rooms / days.count, revenue / days.count, spread=days.count > 1)
