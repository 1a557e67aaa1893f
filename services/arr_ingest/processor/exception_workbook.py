"""A failed job's workbook: the cause, and every bad row. It holds no guest's name."""

from functools import cache
from pathlib import Path

from arr_ingest.processor.errors import Unprocessable
from arr_ingest.processor.sheets import new_book
from arr_ingest.processor.workbook_terms import bilingual
from counterfoil_contracts.i18n import LANGUAGES, Text

EXCEPTIONS_NAME = "exceptions.xlsx"
_TITLE = Text.with_context("workbook", "The export was not processed, and no day has changed")
_PLACE = {
    "row_no": 10, "property": 13, "arrival": 12, "confirmation_no": 16, "field": 20, "value": 16,
}  # fmt: skip
_COLUMNS = _PLACE | {"problem": 100, "in_chinese": 70}


def write_exceptions(path: Path, failure: Unprocessable) -> None:
    with new_book(path) as book:
        sheet = book.sheet("exceptions", _COLUMNS.values())
        book.write(sheet, 0, [bilingual(_TITLE)], "title")
        if not failure.rows:
            book.write(sheet, 2, [failure.detail.render("en")])
            book.write(sheet, 3, [failure.detail.render("zh")], "note")
            return
        render = cache(Text.render)  # thousands of rows may have the same problem
        rows = (
            [
                *(getattr(row, name) for name in _PLACE),
                *(render(row.problem, language) for language in LANGUAGES),
            ]
            for row in failure.rows
        )
        book.table(sheet, 2, list(_COLUMNS), rows)
