"""Streams a report in tab- or comma-separated text: OPERA's tree, flattened and never quoted."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from io import TextIOWrapper
from typing import IO

from arr_ingest.processor.containers.columns import Cells, Columns
from arr_ingest.processor.containers.layout import Layout, Part, Row, Total
from arr_ingest.processor.containers.refusals import (
    SEND_AGAIN,
    refusal,
    saved_again,
    wrong_report,
)
from arr_ingest.processor.containers.text_rows import Line, ambiguous, check_encoding, joined_rows
from arr_ingest.processor.errors import Unprocessable
from counterfoil_contracts.i18n import Text

_TAG = re.compile(r"[A-Z][A-Z0-9_]*")
_ANY_HEADER = re.compile(rf'"?{_TAG.pattern}"?([\t,;|]"?{_TAG.pattern}"?)+[\t,;|]*')
_MAX_HEADER = 2**16
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OTHER_FORMATS = {b"%PDF": "PDF", b"PK\x03\x04": "Excel/ZIP", b"\xd0\xcf\x11\xe0": "Excel"}


def encoding_of(source: IO[bytes]) -> str:
    mark = source.read(2)
    source.seek(0)
    return "utf-16" if mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def recognise(source: IO[bytes], layouts: Sequence[Layout]) -> Layout:
    encoding, start = encoding_of(source), source.read(_MAX_HEADER)
    header = re.split(r"[\r\n]", start.decode(encoding, "replace").lstrip("\r\n"))[0]
    if not _ANY_HEADER.fullmatch(header):
        if name := _OTHER_FORMATS.get(start[:4]):
            cause = Text("The file is {format}, not XML or delimited text.", format=name)
        else:
            cause = Text("The file is not XML, nor text that begins with a header of OPERA's tags.")
        raise refusal("broken_xml", cause)
    tags = _TAG.findall(header)
    if not (layout := next((known for known in layouts if known.marks <= set(tags)), None)):
        cause = Text("This is another report: its columns begin {tags}.", tags=", ".join(tags[:3]))
        raise wrong_report(cause, layouts)
    if header.rstrip("\t,") not in ("\t".join(tags), ",".join(tags)):
        raise saved_again()
    return layout


def read_parts(source: IO[bytes], layout: Layout) -> Iterator[Part]:
    with TextIOWrapper(source, encoding_of(source), "surrogateescape") as text:
        try:
            yield from _Reader(text, layout).parts()
        except UnicodeError:  # UTF-16 that ends within a character
            raise _truncated() from None


class _Reader:
    def __init__(self, text: Iterable[str], layout: Layout) -> None:
        self._layout = layout
        self._lines = enumerate(text, 1)
        header = next(line for _, line in self._lines if line != "\n").rstrip("\n")
        self._separator = "\t" if "\t" in header else ","
        self._tags = header.split(self._separator)
        self._columns = Columns(self._tags, self._separator, layout)
        self._totals_header: Cells = []

    def parts(self) -> Iterator[Part]:
        body = self._body()
        try:
            yield from self._rows(joined_rows(body, self._columns))
        except Unprocessable:
            # If the file was cut or saved again, that is why its row makes no sense.
            for _ in body:
                pass
            raise
        yield from self._report_totals()

    def _body(self) -> Iterator[Line]:
        """The lines before the totals."""
        for number, line in self._lines:
            if not line.endswith("\n"):
                break
            _check_controls(number, line)
            cells = line[:-1].split(self._separator)
            if self._is_totals_header(cells):
                if cells.count("") > self._tags.count(""):  # a spreadsheet pads lines to one width
                    raise saved_again()
                self._totals_header = cells
                return
            yield Line(number, cells)
        raise _truncated()

    def _is_totals_header(self, cells: Cells) -> bool:
        return not self._layout.totals.isdisjoint(cells) and all(
            _TAG.fullmatch(cell) for cell in cells if cell
        )

    def _rows(self, rows: Iterable[Cells]) -> Iterator[Part]:
        columns, layout = self._columns, self._layout
        totals = [column for column in columns.all if column.tag in layout.totals]
        others = [column for column in columns.all if column.tag and column not in totals]
        given = others if layout.every_field else columns.read
        group_keys = [c for tag in layout.group_keys for c in columns.all if c.tag == tag][:1]
        number, first, last_group = 0, None, None
        for cells in rows:
            if first and self._repeats(first, cells):
                continue
            if (group := [c.value(cells) for c in (*group_keys, *totals)]) != last_group:
                yield from (Total(column.tag, column.value(cells)) for column in totals)
            number, first, last_group = number + 1, cells, group
            yield Row(number, {column.tag: column.value(cells) for column in given})

    def _repeats(self, first: Cells, cells: Cells) -> bool:
        """A row stands once for each item of its lists, such as a reservation's comments.

        The very same line with no such item is a second row, as it would be in XML.
        """
        same = all(column.value(first) == column.value(cells) for column in self._columns.read)
        return same and (first != cells or any(cells[self._columns.known :]))

    def _report_totals(self) -> Iterator[Total]:
        number, line = next(self._lines, (0, ""))
        _check_controls(number, line)
        check_encoding(number, [line])
        tags, values = self._totals_header, line.rstrip("\n").split(self._separator)
        # An editor may drop the last line break, so only a missing value shows a cut.
        if not line.endswith("\n") and (len(values) < len(tags) or (tags[-1] and not values[-1])):
            raise _truncated()
        if len(values) > len(tags):
            cause = Text("The totals in line {line} have more values than names.", line=number)
            raise ambiguous(cause, self._columns)
        for number, line in self._lines:
            if line.replace(self._separator, "").strip():
                cause = Text("Line {line} is more text after the report's totals.", line=number)
                raise refusal("broken_text", cause)
        for tag, value in zip(tags, values, strict=False):
            if tag in self._layout.totals:
                yield Total(tag, value)


def _check_controls(number: int, line: str) -> None:
    if _CONTROL.search(line):
        raise refusal("broken_text", Text("Line {line} has a control character.", line=number))


def _truncated() -> Unprocessable:
    cause = Text("The text is truncated: it does not end with the report's totals.")
    return refusal("broken_text", cause, SEND_AGAIN)
