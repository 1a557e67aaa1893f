"""Copies an export without some days' rows. Its other days still give the same result."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path

from lxml import etree

from arr_ingest.processor.errors import BadRow, Unprocessable
from arr_ingest.processor.export import ERASED_ROW, ROOT, ROW, elements_of, read_element
from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.arr_ingest.days import DayKey


@dataclass
class Redaction:
    days: set[DayKey] = field(default_factory=set)
    """The days whose rows were removed."""
    changed: bool = False
    rows_left: int = 0


def redact(source: Path, target: Path, days: Collection[DayKey]) -> Redaction | None:
    """Returns None if the file can't be parsed to its end, so that its days are unknown."""

    @cache
    def matching(property: str, arrival: date | None) -> set[DayKey]:
        """A row whose property or date can't be read may be of any day."""
        of_property = (day for day in days if property in ("", day.property))
        return {day for day in of_property if arrival in (None, day.business_date)}

    redacted = Redaction()

    def redact_row(element: etree._Element) -> etree._Element:
        read = read_element(0, element)
        row = read if isinstance(read, ReservationRecord) else read[0]
        if not (erased := matching(row.property, row.arrival)):
            redacted.rows_left += 1
            return element
        if row.property and row.arrival:
            redacted.days |= erased
            redacted.changed = True
            return _placeholder(row)
        # The row keeps its unreadable property or date, so that it still fails the same days.
        for other in [child for child in element if child.tag not in ("RESORT", "TRUNC_BEGIN")]:
            element.remove(other)
            redacted.changed = True
        return element

    try:
        with (
            source.open("rb") as file,
            etree.xmlfile(str(target), encoding="utf-8") as copy,
            copy.element(ROOT),
        ):
            for _, element in elements_of(file):
                copy.write(redact_row(element) if element.tag == ROW else element, with_tail=False)
    except (etree.XMLSyntaxError, Unprocessable):
        return None
    return redacted


def _placeholder(row: ReservationRecord | BadRow) -> etree._Element:
    """Preserves the later rows' numbers, and the tie-out with OPERA's totals."""
    rooms, adults = (row.rooms, row.adults) if isinstance(row, ReservationRecord) else (0, 0)
    return etree.Element(ERASED_ROW, rooms=str(rooms), adults=str(adults))
