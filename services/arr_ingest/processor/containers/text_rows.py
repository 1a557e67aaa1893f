"""Joins a delimited file's lines into rows. A field with a line break wraps its row."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arr_ingest.processor.containers.columns import Cells, Columns
from arr_ingest.processor.containers.refusals import EXPORT_AS_XML, refusal, saved_again
from arr_ingest.processor.errors import Unprocessable
from counterfoil_contracts.i18n import Text

_UNDECODED = re.compile(r"[\udc80-\udcff]")
_USE_TABS = Text(
    "A comma inside a name or an address can't be told from one between fields. "
    "Export the report from OPERA as tab-separated text or as XML."
)


class Line(NamedTuple):
    number: int
    cells: Cells


def joined_rows(lines: Iterable[Line], columns: Columns) -> Iterator[Cells]:
    """Each row, once it is certain that its cells stand under the right columns."""
    row: Line | None = None
    for line in lines:
        if row and _continues(row.cells, line.cells, columns):
            row.cells[-1:] = [f"{row.cells[-1]}\n{line.cells[0]}", *line.cells[1:]]
        elif any(map(str.strip, line.cells)):
            if row:
                yield _checked(row, columns)
            row = line
    if row:
        yield _checked(row, columns)


def _continues(row: Cells, line: Cells, columns: Columns) -> bool:
    if not columns.may_wrap_after(row) or len(row) + len(line) - 1 > len(columns.all):
        return False
    if len(row) < columns.fewest:
        return True
    # The row may be whole already, so the line must not be another row, even a damaged one.
    return not (
        columns.begins_row(line)
        or any(line[columns.fewest - 1 :])
        or columns.all[0].free_text  # the line may as well be the start of the next row's text
    )


def _checked(row: Line, columns: Columns) -> Cells:
    cells = row.cells
    # A report of dates and figures alone reads the same in any code page.
    check_encoding(
        row.number, cells if columns.has_text else (c.value(cells) for c in columns.read)
    )
    if any(_is_quoted(column.value(cells)) for column in columns.read):
        raise saved_again()
    if not columns.fewest <= len(cells) <= len(columns.all):
        cause = Text(
            "The row at line {line} has {count} fields, and the header has {columns}.",
            line=row.number,
            count=len(cells),
            columns=len(columns.all),
        )
        raise ambiguous(cause, columns)
    if column := columns.first_uncertain(cells):
        cause = Text(
            "In the row at line {line}, it is not certain which value is {tag}.",
            line=row.number,
            tag=column.tag,
        )
        raise ambiguous(cause, columns)
    return cells


def check_encoding(line: int, values: Iterable[str]) -> None:
    if _UNDECODED.search("".join(values)):
        cause = Text("Line {line} is not UTF-8, and text names no encoding of its own.", line=line)
        raise refusal("broken_text", cause, EXPORT_AS_XML)


def _is_quoted(value: str) -> bool:
    return value.startswith('"') and value.endswith('"')


def ambiguous(cause: Text, columns: Columns) -> Unprocessable:
    return refusal("ambiguous_row", cause, _USE_TABS if columns.separator == "," else EXPORT_AS_XML)
