"""Finds the budget's table in a grid, with its months running down or across."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arr_ingest.budgets.cells import WORDS, Cell, Grid
from arr_ingest.budgets.dates import looks_like_a_period
from counterfoil_contracts.arr_ingest.budgets import InvalidBudget
from counterfoil_contracts.i18n import Text
from counterfoil_text.currencies import CURRENCY
from counterfoil_text.normalize import either

Line = dict[int, Cell]
"""A row by its columns or, if the months run across, a column by its rows."""

_FILLER = rf"{either(WORDS['filler'])}|{either(WORDS['scale'])}|{CURRENCY}|[万萬千\W]"


class Entry(NamedTuple):
    period: Cell
    rooms: Cell
    room_revenue: Cell
    year: Cell | None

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
            if _headed(lines[top], "rooms") and _headed(lines[top], "room_revenue"):
                body = {number: lines[number] for number in sorted(lines) if number > top}
                yield _table(grid, lines[top], body, across)


def _table(grid: Grid, header: Line, body: dict[int, Line], across: bool) -> Table:
    rooms, revenue = _only(header, "rooms"), _only(header, "room_revenue")
    months, years = _headed(header, "month"), _headed(header, "year")
    dated = (at for line in body.values() for at in line if looks_like_a_period(line[at]))
    unheaded = (at for at in dated if at < min(rooms, revenue))
    if (period := next(iter(_headed(header, "day") or months or unheaded), None)) is None:
        raise header[rooms].fault(Text("no months or dates stand beside these figures."))
    entries: list[Entry] = []
    for number, line in body.items():
        if grid.delimiter and not across:
            _check_width(line, max(header))
        cells = [
            line.get(at) or (Cell(at, number) if across else Cell(number, at))
            for at in (period, rooms, revenue)
        ]
        if cells[1].text != header[rooms].text:  # a long table may repeat its header
            year = line.get(years[0], entries[-1].year if entries else None) if years else None
            entries.append(Entry(cells[0], cells[1], cells[2], year))
    return Table(grid, [header[rooms], header[revenue]], period in months, entries)


def _headed(line: Line, role: str) -> list[int]:
    """Where the line has the role's most exact heading, in one language or in both."""
    for words in map(either, WORDS["headings"][role]):
        texts = {at: cell.text.replace("_", " ").replace(".", "") for at, cell in line.items()}
        parts = {at: re.subn(words, " ", text) for at, text in texts.items() if len(text) < 80}
        if found := [
            at for at, (rest, count) in parts.items() if count and not re.sub(_FILLER, "", rest)
        ]:
            return found
    return []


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
