"""The budget's template: a year of months or days, with headings in both languages."""

from datetime import date
from io import BytesIO
from typing import Literal

from counterfoil_contracts.arr_ingest.figure_labels import COMPARISONS, DIMENSIONS, METRICS
from counterfoil_contracts.i18n import LANGUAGES, Text
from counterfoil_text import Days
from counterfoil_text.calendar import moved
from download_gateway.exports.workbook import DATE, TITLE, new_book

BudgetUnit = Literal["month", "day"]


def budget_template(year: int, by: BudgetUnit, currency: str | None) -> bytes:
    days = Days.around(date(year, 1, 1), "year")
    revenue = _bilingual(METRICS["room_revenue"])
    period = DIMENSIONS["month"] if by == "month" else Text("Date")
    hint = Text("Fill in every row, in full figures. Delete a row that has no budget.")
    with new_book(sink := BytesIO(), "en") as book:
        sheet = book.sheet(name := _bilingual(COMPARISONS["budget"]), (18, 24, 34))
        sheet.append([f"{name} {year}"], book.formats(TITLE))
        for language in LANGUAGES:
            sheet.append([hint.render(language)])
        rooms = _bilingual(METRICS["room_nights"])
        headings = _bilingual(period), rooms, f"{revenue} ({currency})" if currency else revenue
        sheet.header(headings, (False, True, True))
        sheet.worksheet.freeze_panes(sheet.rows, 0)
        dates = DATE | {"num_format": "yyyy-mm"} if by == "month" else DATE
        formats = book.formats(dates, {"num_format": "#,##0"}, {"num_format": "#,##0.00"})
        for count in range(12 if by == "month" else days.count):
            sheet.append((moved(days.first, by, count), None, None), formats)
    return sink.getvalue()


def _bilingual(label: Text) -> str:
    return " ".join(map(label.render, LANGUAGES))
