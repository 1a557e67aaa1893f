"""Finds the budget's table in a grid, with its months running down or across."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arr_ingest.budgets.cells import WORDS, Cell, Grid
from arr_ingest.budgets.dates import looks_like_a_period, states_a_year
from counterfoil_contracts.arr_ingest.budgets import InvalidBudget
from counterfoil_contracts.i18n import Text
from counterfoil_text.currencies import CURRENCY
from counterfoil_text.normalize import either

Line = dict[int, Cell]
"""A row by its columns or, if the months run across, a column by its rows."""

_HEADINGS = {
    role: [re.compile(either(words)) for words in ranks]
    for role, ranks in WORDS["headings"].items()
}
_FILLER = re.compile(rf"{either(WORDS['filler'])}|{either(WORDS['scale'])}|{CURRENCY}|\W")


class Entry(NamedTuple):
    period: Cell
    rooms: Cell
    room_revenue: Cell
    year: Cell | None
    occupancy: Cell | None
    """Only beside a heading such as Rooms, which does not say that they are sold."""

    @property
    def figures(self) -> tuple[Cell, Cell]:
        return self.rooms, self.room_revenue


class Table(NamedTuple):
    grid: Grid
    headings: list[Cell]
    """Of the columns that are read."""
    by_month: bool
    """Whether a heading says so."""
    entries: list[Entry]
    hotels: list[Cell]
    """Those under a heading such as Hotel."""


def find_table(grids: Sequence[Grid]) -> Table:
    match [table for grid in grids if (table := next(_tables(grid), None))]:
        case [table]:
            return table
        case []:
            raise InvalidBudget(
                Text(
                    "No table was found. It needs the headings Month or Date, Rooms and "
                    "Room revenue, in English or Chinese, as the template has them."
                )
            )
        case several:
            raise InvalidBudget(
                Text(
                    "The sheets {sheets:and} each hold a budget. Hide or delete all but one.",
                    sheets=[table.grid.sheet for table in several],
                )
            )


def _tables(grid: Grid) -> Iterator[Table]:
    for across in (False, True):
        lines: defaultdict[int, Line] = defaultdict(dict)
        for cell in grid.cells:
            number, position = (cell.column, cell.row) if across else (cell.row, cell.column)
            lines[number][position] = cell
        for top in sorted(lines):
            if _is_header(lines[top]):
                body = {number: lines[number] for number in sorted(lines) if number > top}
                yield _table(grid, lines[top], body, across)


def _table(grid: Grid, header: Line, body: dict[int, Line], across: bool) -> Table:
    rooms, revenue = _only(header, "rooms"), _only(header, "room_revenue")
    period, years = _period_position(header, body, min(rooms, revenue)), _headed(header, "year")
    says_sold = _is_heading(header[rooms].text, _HEADINGS["rooms"][0])
    occupancies = [] if says_sold else _headed(header, "occupancy")
    entries: list[Entry] = []
    hotels: list[Cell] = []
    for number, line in body.items():
        if grid.delimiter and not across:
            _check_width(line, max(header))
        cells = [
            line.get(at) or (Cell(at, number) if across else Cell(number, at))
            for at in (period, rooms, revenue)
        ]
        if _is_header(line):  # a long table may repeat its own
            if (_only(line, "rooms"), _only(line, "room_revenue")) != (rooms, revenue):
                raise line[min(line)].fault(Text("another table begins here. Keep only one."))
        else:
            year = line.get(years[0], entries[-1].year if entries else None) if years else None
            occupancy = line.get(occupancies[0]) if occupancies else None
            entries.append(Entry(cells[0], cells[1], cells[2], year, occupancy))
            if looks_like_a_period(cells[0]):
                hotels += (line[at] for at in _headed(header, "hotel") if at in line)
    by_month = period in _headed(header, "month")
    return Table(grid, [header[rooms], header[revenue]], by_month, entries, hotels)


def _period_position(header: Line, body: dict[int, Line], figures_begin: int) -> int:
    """Whole dates go before, say, a column of weekdays that is headed Day."""

    def holding(test: Callable[[Cell], bool]) -> list[int]:
        return sorted({at for line in body.values() for at in line if test(line[at])})

    headed, dated = _headed(header, "day") + _headed(header, "month"), holding(states_a_year)
    unheaded = [at for at in holding(looks_like_a_period) if at < figures_begin]
    if not (headed or unheaded):
        raise header[figures_begin].fault(Text("no months or dates stand beside these figures."))
    return min(headed or unheaded, key=lambda at: at not in dated)


def _is_header(line: Line) -> bool:
    return bool(_headed(line, "rooms") and _headed(line, "room_revenue"))


def _headed(line: Line, role: str) -> list[int]:
    """Where the line has the role's most exact heading, in one language or in both."""
    for words in _HEADINGS[role]:
        if found := [at for at, cell in line.items() if _is_heading(cell.text, words)]:
            return found
    return []


def _is_heading(text: str, words: re.Pattern[str]) -> bool:
    rest, count = words.subn(" ", text.replace("_", " ").replace(".", ""))
    return bool(count) and not _FILLER.sub("", rest)


def _only(header: Line, role: str) -> int:
    first, *others = _headed(header, role)
    if others:
        raise header[others[0]].fault(
            Text(
                "{other} has such a heading too. Keep only the budget's.", other=header[first].place
            )
        )
    return first


def _check_width(line: Line, width: int) -> None:
    if (extra := line.get(width + 1)) and extra.text[0].isdigit():
        raise extra.fault(
            Text(
                "this row is longer than the header. A number with a comma in it needs "
                "quotation marks, or write it without the comma."
            )
        )
