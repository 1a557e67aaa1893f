"""`long_sheet` uses XlsxWriter's private members. These tests fail if a release changes them."""

from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from arr_ingest.processor.sheets import new_book
from tests.support.plain_sheet import with_public_api

COLUMNS = ["guest_name", "rooms", "price", "arrival", "share"]
ROWS = [
    ["王小明 & <Sons>", 2, Decimal("71.10"), date(2026, 3, 5), 0.25],
    [" padded ", 0, None, None, 1.0],
    ["a bell \x07 and _x0041_", 1, Decimal(1), date(1999, 12, 31), None],
    ["", 3, Decimal("-1234567.89"), None, None],
]


def written(path, rows):
    """The sheet's declared size and filter, and each cell's value and format."""
    with new_book(path) as book:
        book.table(book.sheet("rooms", [10] * len(COLUMNS)), 0, COLUMNS, rows)
    sheet = openpyxl.load_workbook(path).active
    cells = [[(cell.value, cell.number_format) for cell in line] for line in sheet.iter_rows()]
    streamed = openpyxl.load_workbook(path, read_only=True)
    size = streamed.active.calculate_dimension()
    streamed.close()
    return size, sheet.auto_filter.ref, cells


@pytest.mark.parametrize("rows", [ROWS, []], ids=["rows", "no rows"])
def test_the_sheet_is_the_one_that_the_public_api_writes(tmp_path, rows):
    with with_public_api():
        expected = written(tmp_path / "public.xlsx", rows)

    assert written(tmp_path / "direct.xlsx", rows) == expected
    assert expected[0] == f"A1:E{len(rows) + 1}"
