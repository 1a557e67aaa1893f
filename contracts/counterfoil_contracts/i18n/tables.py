"""Tables inside a text: how one is written as plain text, and how it is found again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import combining, east_asian_width

from pydantic import Field

from counterfoil_contracts.models import Model

_WIDEST_PADDING = 40
_FIGURE = re.compile(r"([A-Z]{3} )?[+-]?\d[\d,]*(\.\d+)?%?|–?")
# Not a Markdown parser's: that takes the prose after a table as further rows, and drops cells.
_PIPE_TABLE = re.compile(
    r"^(?=.*\|)(?P<head>.*)\n(?=.*\|)(?=.*-)[ |:-]+$(?P<rows>(?:\n(?=.*\|).*)+)", re.MULTILINE
)
_EMPHASIS = re.compile(r"(\*\*|`)([^*`]+)\1")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Table(Model):
    """A table to show in place of the characters from `start` up to `end` of its text."""

    start: int = Field(description="In Unicode code points, from 0")
    end: int
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds only figures."""
        return _numeric(self.columns, self.rows)


def split_at(text: str, tables: Iterable[Table]) -> Iterator[str | Table]:
    """The tables, and the prose between them."""
    position = 0
    for table in tables:
        if prose := text[position : table.start].strip("\n"):
            yield prose
        yield table
        position = table.end
    if prose := text[position:].strip("\n"):
        yield prose


def pipe_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Markdown's form, padded so that it also lines up in a terminal."""
    numeric = _numeric(columns, rows)
    grid = [[" ".join(c.splitlines()).replace("|", r"\|") for c in row] for row in (columns, *rows)]
    widths = [
        min(max(3, *map(_width, column)), _WIDEST_PADDING) for column in zip(*grid, strict=True)
    ]
    layout = list(zip(widths, numeric, strict=True))
    grid.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in layout])
    padded = ([_pad(cell, *how) for cell, how in zip(row, layout, strict=True)] for row in grid)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def pipe_tables_in(text: str) -> Iterator[Table]:
    """Cells stay as they are written. A table ends before the first row that doesn't fit it."""
    for match in _PIPE_TABLE.finditer(text):
        columns, rows, end = _cells(match["head"]), [], match.start("rows")
        for line in match["rows"].split("\n")[1:]:
            is_cut = match["head"].endswith("|") and not line.rstrip().endswith("|")
            if is_cut or len(cells := _cells(line)) != len(columns):
                break
            rows.append(cells)
            end += 1 + len(line)
        if rows:
            yield Table(start=match.start(), end=end, columns=columns, rows=tuple(rows))


def model_parts(words: str) -> Iterator[str | Table]:
    """A language model's words, split at their tables. Models often set a cell in bold."""

    def plain(row: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_EMPHASIS.sub(r"\2", cell) for cell in row)

    tables = (
        table.model_copy(
            update={"columns": plain(table.columns), "rows": tuple(map(plain, table.rows))}
        )
        for table in pipe_tables_in(words)
    )
    return split_at(words, tables)


def _cells(line: str) -> tuple[str, ...]:
    cells = _CELL_BORDER.split(line.strip().removeprefix("|"))
    return tuple(cell.strip().replace(r"\|", "|") for cell in (cells if cells[-1] else cells[:-1]))


def _numeric(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[bool]:
    return [all(map(_FIGURE.fullmatch, cells)) for _, *cells in zip(columns, *rows, strict=True)]


def _width(cell: str) -> int:
    return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in cell)


def _pad(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(cell))
    return padding + cell if right else cell + padding
