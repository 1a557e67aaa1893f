"""Streams a report in tab- or comma-separated text: OPERA's tree, flattened and never quoted."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from arr_ingest.processor.containers.layout import Layout, Part, Row, Total
from arr_ingest.processor.containers.refusals import (
    EXPORT_AS_XML,
    SEND_AGAIN,
    refusal,
    wrong_report,
)
from counterfoil_contracts.i18n import Text

_HEADER = re.compile(r"[A-Z]\w*([\t,])[A-Z]\w*(\1[A-Z]\w*)*", re.ASCII)


def recognise(source: IO[bytes], layouts: Sequence[Layout]) -> Layout:
    header = _HEADER.fullmatch(source.readline(2**16).decode("utf-8-sig", "replace").strip())
    if not header:
        raise refusal("broken_xml", Text("The file is not XML, nor OPERA's delimited text."))
    tags = header[0].split(header[1])
    for layout in layouts:
        if layout.marks <= set(tags):
            return layout
    cause = Text("This is another report: its columns begin {tags}.", tags=", ".join(tags[:3]))
    raise wrong_report(cause, layouts)


def read_parts(source: IO[bytes], layout: Layout) -> Iterator[Part]:
    lines = (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in source)
    header = next(lines)
    separator = "\t" if "\t" in header else ","
    tags, wanted = header.split(separator), layout.fields | layout.parent_fields
    for number, line in enumerate(lines, 1):
        cells = line.split(separator)
        if layout.totals.intersection(cells):
            totals = zip(cells, next(lines, "").split(separator), strict=False)
            yield from (Total(tag, text) for tag, text in totals if tag in layout.totals)
            return
        if len(cells) != len(tags):
            cause = Text("Line {line} can't be split with certainty.", line=number + 1)
            raise refusal("ambiguous_row", cause, EXPORT_AS_XML)
        yield Row(number, {t: cell for t, cell in zip(tags, cells, strict=True) if t in wanted})
    raise refusal("broken_text", Text("The text is truncated: it has no totals."), SEND_AGAIN)
