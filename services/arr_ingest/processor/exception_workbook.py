"""A failed job's workbook: the cause, and every bad row. It holds no guest's name."""

from pathlib import Path

from arr_ingest.processor.labels import cause_in_chinese, label
from arr_ingest.processor.records import Unprocessable
from arr_ingest.processor.sheets import new_book

EXCEPTIONS_NAME = "exceptions.xlsx"
_PLACE = {
    "row_no": 10, "property": 13, "arrival": 12, "confirmation_no": 16, "field": 20, "value": 16,
}  # fmt: skip
_COLUMNS = _PLACE | {"problem": 100, "in_chinese": 70}


def write_exceptions(path: Path, failure: Unprocessable) -> None:
    with new_book(path) as book:
        sheet = book.sheet("exceptions", _COLUMNS.values())
        book.write(sheet, 0, [label("text", "not_processed")], "title")
        if not failure.rows:
            book.write(sheet, 2, [failure.detail])
            book.write(sheet, 3, [cause_in_chinese(failure.code)], "note")
            return
        rows = (
            [*(getattr(row, name) for name in _PLACE), row.problem, cause_in_chinese(row.code)]
            for row in failure.rows
        )
        book.table(sheet, 2, list(_COLUMNS), rows)
