"""The validator's own reading of an export's key fields. It shares no code with the parser."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

_DATE, _NUMBER = r"\d+-[\w ]+-\d+", r"[\d.]+"
_KEY_FIELDS = {
    "RESORT": None,
    "TRUNC_BEGIN": _DATE,
    "TRUNC_END": _DATE,
    "RESV_NAME_ID": None,
    "SHARE_AMOUNT": _NUMBER,
    "NO_OF_ROOMS": _NUMBER,
}


class SourceRow(NamedTuple):
    number: int | None
    """None in delimited text, where a reservation may stand several times."""
    property: str
    arrival: str
    departure: str
    id: str
    rate: str
    rooms: str


def read_source(path: Path) -> list[SourceRow]:
    with path.open("rb") as file:
        start = file.read(4096)
    if re.match(rb"[^A-Z]*<", start):  # a header of delimited text begins with a tag
        return list(_xml_rows(path))
    encoding = "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return list(_text_rows(path.read_text(encoding)))


def _xml_rows(path: Path) -> Iterator[SourceRow]:
    """An erased row has no fields, and only keeps its place."""
    rows = etree.iterparse(
        path,
        tag=("G_RESERVATION", "ERASED_ROW"),
        resolve_entities=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    for number, (_, row) in enumerate(rows, 1):
        yield _row(number, {field.tag: field.text for field in row.iterchildren(*_KEY_FIELDS)})
        row.clear()


def _text_rows(text: str) -> Iterator[SourceRow]:
    """Joins no lines, but searches the whole text for key fields at the header's distances."""
    header, _, body = text.lstrip("\n").partition("\n")
    separator = "\t" if "\t" in header else ","
    tags = header.split(separator)
    cells = [f"[^{separator}]*+"] * len(tags)
    places = {tags.index(tag): tag for tag in _KEY_FIELDS if tag in tags}
    for place, tag in places.items():
        pattern = _KEY_FIELDS[tag] or f"[^{separator}\n]+"
        cells[place] = f" *(?P<{tag}>{pattern}) *"
    row = re.compile("^" + separator.join(cells[: max(places) + 1]), re.MULTILINE)
    return (_row(None, found.groupdict()) for found in row.finditer(body))


def _row(number: int | None, found: Mapping[Any, str | None]) -> SourceRow:
    property, arrival, departure, *rest = ((found.get(tag) or "").strip() for tag in _KEY_FIELDS)
    return SourceRow(number, property.upper(), arrival.upper(), departure.upper(), *rest)
