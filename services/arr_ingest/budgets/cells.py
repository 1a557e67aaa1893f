"""A workbook or a CSV file as grids of cells that know their place."""

import csv
from collections.abc import Iterable, Iterator
from io import BytesIO, StringIO
from typing import Any, NamedTuple

import charset_normalizer
import openpyxl
from openpyxl.utils import get_column_letter

from counterfoil_contracts.arr_ingest.budgets import InvalidBudget
from counterfoil_contracts.i18n import Text
from counterfoil_text import fold, plain
from counterfoil_text.data_files import toml_file

WORDS = toml_file("arr_ingest.budgets", "words.toml")
MAX_LINES = 2000
"""Of rows, and of columns. Five years of days fit."""

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


class Cell(NamedTuple):
    row: int
    column: int
    value: Any = None
    text: str = ""
    """Folded, for matching."""
    number_format: str = ""

    @property
    def place(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    def fault(self, cause: Text) -> InvalidBudget:
        shown = str(self.value).removesuffix(" 00:00:00").strip()[:60]
        detail = Text("Cell {cell}, “{value}”: {cause}", cell=self.place, value=shown, cause=cause)
        if not self.text:
            detail = Text("Cell {cell}: {cause}", cell=self.place, cause=cause)
        return InvalidBudget(detail, cell=self.place)


class Grid(NamedTuple):
    cells: list[Cell]
    """Those that are not empty."""
    sheet: str | None = None
    delimiter: str | None = None


def grids_in(content: bytes) -> list[Grid]:
    """One for each visible sheet of a workbook, or for each way to split a text."""
    if content.startswith(b"PK"):
        return _sheets(content)
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=0.5).best()
    if text is None or "\0" in str(text):
        raise _unreadable()
    return [Grid(list(_cells(_split(str(text), each))), delimiter=each) for each in ",;\t"]


def _split(text: str, delimiter: str) -> Iterator[Iterable[tuple[str, str]]]:
    lines = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from (((field, "") for field in line) for line in lines)
    except csv.Error:
        raise _unreadable() from None


def _sheets(content: bytes) -> list[Grid]:
    """A formula gives the value that was saved with it."""
    try:
        book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [Grid(list(_cells(_rows(sheet))), sheet.title) for sheet in visible]
    except (MemoryError, InvalidBudget):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise _unreadable() from None


def _rows(sheet: Any) -> Iterator[Iterable[tuple[Any, str]]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    return (((cell.value, cell.number_format) for cell in row) for row in sheet.rows)


def _cells(rows: Iterable[Iterable[tuple[Any, str]]]) -> Iterator[Cell]:
    for row, values in enumerate(rows, 1):
        for column, (value, number_format) in enumerate(values, 1):
            if value is None or not (text := fold(plain(" ".join(str(value).split())))):
                continue
            if max(row, column) > MAX_LINES:
                raise InvalidBudget(
                    Text(
                        "A sheet may have at most {limit:number} rows and columns. "
                        "Save the budget's sheet by itself.",
                        limit=MAX_LINES,
                    )
                )
            yield Cell(row, column, value, text, number_format)


def _unreadable() -> InvalidBudget:
    return InvalidBudget(
        Text("This file can't be read. Save the budget as .xlsx without a password, or as CSV.")
    )
