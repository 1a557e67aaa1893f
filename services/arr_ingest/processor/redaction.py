"""Copies an export without some days' rows. Its other days still give the same result.

The copy is XML whatever the export was, since only XML can mark the place of an erased row.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path

from arr_ingest.processor.containers import read_parts
from arr_ingest.processor.containers.layout import ErasedRow, Row
from arr_ingest.processor.containers.xml_file import write_parts
from arr_ingest.processor.errors import BadRow, Unprocessable
from arr_ingest.processor.export import ARRIVALS
from arr_ingest.processor.fields import read_row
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

    def redact_row(found: Row) -> Row | ErasedRow:
        read = read_row(*found)
        row = read if isinstance(read, ReservationRecord) else read[0]
        if not (erased := matching(row.property, row.arrival)):
            redacted.rows_left += 1
            return found
        if row.property and row.arrival:
            redacted.days |= erased
            redacted.changed = True
            return _placeholder(row)
        # The row keeps its unreadable property or date, so that it still fails the same days.
        kept = {tag: text for tag, text in found.fields.items() if tag in ("RESORT", "TRUNC_BEGIN")}
        redacted.changed |= kept != found.fields
        return Row(found.number, kept)

    parts = read_parts(source, replace(ARRIVALS, every_field=True))
    try:
        write_parts(target, ARRIVALS, (redact_row(p) if isinstance(p, Row) else p for p in parts))
    except Unprocessable:
        return None
    return redacted


def _placeholder(row: ReservationRecord | BadRow) -> ErasedRow:
    """Preserves the later rows' numbers, and the tie-out with OPERA's totals."""
    rooms, adults = (row.rooms, row.adults) if isinstance(row, ReservationRecord) else (0, 0)
    return ErasedRow(row.row_no, {"rooms": str(rooms), "adults": str(adults)})
