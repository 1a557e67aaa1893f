"""A plain workbook in one language, in which text never becomes a formula or a link."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import IO, Any
from unicodedata import east_asian_width

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from counterfoil_contracts.i18n import Language, render_all

Style = dict[str, Any]

TITLE: Style = {"bold": True, "font_size": 14, "font_color": "#1F3A5F"}
HEADER: Style = {
    "bold": True,
    "font_color": "white",
    "bg_color": "#1F3A5F",
    "text_wrap": True,
    "valign": "vcenter",
}
DATE: Style = {"num_format": "yyyy-mm-dd", "align": "left"}


class Sheet:
    """Is written from its top down."""

    def __init__(self, book: "Book", worksheet: Worksheet) -> None:
        self.book, self.worksheet, self.rows = book, worksheet, 0

    def append(self, values: Iterable[object] = (), formats: Sequence[Any] = ()) -> None:
        for column, value in enumerate(values):
            cell_format = formats[column] if formats else None
            if isinstance(value, str):
                text = render_all(value, self.book.language)
                self.worksheet.write_string(self.rows, column, text, cell_format)
            else:
                self.worksheet.write(self.rows, column, value, cell_format)
        self.rows += 1

    def header(self, labels: Sequence[str], numeric: Sequence[bool]) -> None:
        self.worksheet.set_row(self.rows, 48 if max(map(width_of, labels)) > 30 else 32)
        styles = (HEADER | {"align": "right" if right else "left"} for right in numeric)
        self.append(labels, self.book.formats(*styles))

    def paragraph(self, text: str, style: Style, columns: int, width: float) -> None:
        """Excel doesn't fit the height of merged cells to their text."""
        [wrapped] = self.book.formats(style | {"text_wrap": True, "valign": "top"})
        lines = width_of(render_all(text, self.book.language)) // width + 1
        self.worksheet.set_row(self.rows, 15 * lines + 4)
        self.worksheet.merge_range(self.rows, 0, self.rows, columns - 1, "", wrapped)
        self.append([text], [wrapped])


class Book:
    def __init__(self, workbook: xlsxwriter.Workbook, language: Language) -> None:
        self._workbook, self.language = workbook, language

    def formats(self, *styles: Style) -> list[Any]:
        return [self._workbook.add_format(style) for style in styles]

    def sheet(self, name: str, widths: Iterable[float]) -> Sheet:
        worksheet = self._workbook.add_worksheet(render_all(name, self.language))
        for column, width in enumerate(widths):
            worksheet.set_column(column, column, width)
        worksheet.set_landscape()
        worksheet.set_paper(9)  # A4
        worksheet.fit_to_pages(1, 0)
        return Sheet(self, worksheet)


@contextmanager
def new_book(sink: IO[bytes], language: Language) -> Iterator[Book]:
    with xlsxwriter.Workbook(sink, {"in_memory": True}) as workbook:
        # A fixed date, so that the same figures give the same bytes.
        workbook.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        yield Book(workbook, language)


def width_of(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
