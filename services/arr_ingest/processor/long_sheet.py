"""Writes a sheet's many rows as XML directly: cell by cell, they take half of a job's time.

This is the one place that relies on XlsxWriter's private members, in its constant-memory mode.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name

Cell = str | int | float | Decimal | date | None

_EPOCH = date(1899, 12, 30).toordinal()


def as_number(value: int | float | Decimal | date) -> float:
    return value.toordinal() - _EPOCH if isinstance(value, date) else float(value)


def append_rows(
    sheet: Any,
    first: int,
    rows: Iterable[Iterable[Cell]],
    formats: Mapping[type, Format],
    width: int,
) -> int:
    """Ends the sheet with `rows`, from the row `first`, and gives the last row's index."""
    styles = {kind: look._get_xf_index() for kind, look in formats.items()}  # type: ignore[no-untyped-call]
    columns = [f'<c r="{xl_col_to_name(index)}' for index in range(width)]

    @lru_cache(20_000, typed=True)
    def content(value: str | int | float | Decimal | date) -> str:
        if isinstance(value, str):
            text = escape(sheet._escape_control_characters(value))
            return f'" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
        return f'" s="{styles[type(value)]}"><v>{as_number(value):.16G}</v></c>'

    sheet._write_single_row(first)  # flushes the row that the library still holds
    count = first
    for count, cells in enumerate(rows, first + 1):
        number = str(count)
        filled = [
            column + number + content(value)
            for column, value in zip(columns, cells, strict=True)
            if value is not None and value != ""
        ]
        sheet.fh.write(f'<row r="{number}">{"".join(filled)}</row>')
    sheet.dim_rowmax = count - 1
    return count - 1
