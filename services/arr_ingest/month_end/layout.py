"""Lays out the sheets of a month-end file, in one language or in both."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unicodedata import east_asian_width

from arr_ingest.processor.long_sheet import Cell
from arr_ingest.processor.money import minor_digits
from arr_ingest.processor.sheets import Column, StyledWorkbook, new_book
from counterfoil_contracts.arr_ingest.month_end import MonthEnd
from counterfoil_contracts.i18n import LANGUAGES, Language, Text
from counterfoil_text.language import language_of

DOT = "  ·  "
_FOOTER = "&L&8&F  ·  &A&R&8&P / &N"  # the file's name and the sheet's, and the page


@dataclass(frozen=True)
class Heading:
    label: Text
    width: float = 0
    figures: bool = False


@dataclass(frozen=True)
class Document:
    book: StyledWorkbook
    languages: Sequence[Language]
    month: MonthEnd

    def say(self, text: Text, separator: str = " ") -> str:
        return separator.join(dict.fromkeys(text.render(language) for language in self.languages))

    def subject(self, *details: str) -> str:
        """The line under a title, which says whose figures these are, and of which days."""
        month = self.month
        names = [name for name in month.names if language_of(name) in self.languages] or month.names
        hotel = f"{names[0]} ({month.property})" if names else month.property
        return DOT.join([hotel, f"{month.first} – {month.last}", *details])


@contextmanager
def new_document(path: Path, month: MonthEnd, language: Language | None) -> Iterator[Document]:
    rows = filter(None, [*month.totals, month.nights])
    digits = max((minor_digits(row.currency) for row in rows), default=2)
    with new_book(path, digits, percent_digits=2) as book:
        yield Document(book, (language,) if language else LANGUAGES, month)


class Page:
    """A sheet that is written from its top down."""

    def __init__(self, document: Document, name: str, widths: Iterable[float]) -> None:
        self._document, self._book, self._widths = document, document.book, list(widths)
        self.sheet = self._book.titled_sheet(name, self._widths)
        self.sheet.set_footer(_FOOTER)
        self.row = 0

    def line(self, *cells: Cell, style: str = "plain") -> None:
        said = (self._document.say(cell) if isinstance(cell, Text) else cell for cell in cells)
        self._book.write(self.sheet, self.row, said, style)
        self.row += 1

    def title(self, title: str, *details: str) -> None:
        self.sheet.set_row(self.row, 26)
        self.line(title, style="title")
        self.line(self._document.subject(*details), style="note")
        self.gap()

    def gap(self) -> None:
        self.sheet.set_row(self.row, 8)
        self.line("", style="note")  # an empty row would not be written, nor its height

    def heading(self, text: Text) -> None:
        self.gap()
        self.line(text, style="heading")

    def changes(self, label: Text, *cells: Cell) -> None:
        language = self._document.languages[0]  # two would repeat the number
        said = (cell.render(language) if isinstance(cell, Text) else cell for cell in cells)
        self._book.write(self.sheet, self.row, [None, *said], "change")
        self.line(label, style="note")

    def paragraphs(self, texts: Iterable[Text], style: str = "paragraph") -> None:
        room = sum(self._widths) * (0.9 if style == "warning" else 1)  # bold letters are wider
        for text in texts:
            said = self._document.say(text, "\n")
            lines = sum(math.ceil(text_width(line) / room) for line in said.splitlines())
            self._book.band(self.sheet, self.row, said, len(self._widths), lines, style)
            self.row += 1

    def header(self, headings: Iterable[Heading]) -> None:
        self._book.header(self.sheet, self.row, self._columns(headings))
        self.row += 1

    def table(self, headings: Iterable[Heading], rows: Iterable[Iterable[Cell]]) -> None:
        """It ends the sheet."""
        self._book.table(self.sheet, self.row, self._columns(headings), rows)

    def _columns(self, headings: Iterable[Heading]) -> list[Column]:
        """A word in brackets gets a line of its own, so that its column can be narrow."""
        return [
            Column(self._document.say(each.label, "\n").replace(" (", "\n("), each.figures)
            for each in headings
        ]


def text_width(text: str) -> int:
    """In a column's units, in which a Chinese character takes two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
