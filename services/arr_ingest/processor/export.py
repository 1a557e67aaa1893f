"""Reads OPERA's "Arrivals: Detailed" report."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arr_ingest.processor.containers import read_parts
from arr_ingest.processor.containers.layout import DATE, NUMBER, ErasedRow, Layout, Row, Total
from arr_ingest.processor.errors import BadRow, Unprocessable
from arr_ingest.processor.fields import FIELDS, read_row
from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.arr_ingest.days import TieOut

_OPERA_TOTALS = ("CS_DISPLAY_GROUP", "SUM_ROOMS", "SUM_ADULTS")
_COUNT = r"\d{1,4}"
_FREE_TEXT = """FULL_NAME FULL_NAME_NO_SHR_IND COMPANY_NAME SHARE_NAMES ACCOMPANYING_NAMES PRODUCTS
    EXTERNAL_REFERENCE BILL_TO_ADDRESS SPECIAL_REQUESTS PREFERENCES RES_COMMENT TRX_STRING"""
ARRIVALS = Layout(
    title="Arrivals: Detailed",
    root="RES_DETAIL",
    row="G_RESERVATION",
    marks=frozenset({"RESV_NAME_ID", "TRUNC_BEGIN", "TRUNC_END", "SHARE_AMOUNT"}),
    fields=FIELDS,
    totals=frozenset(_OPERA_TOTALS),
    required={
        "TRUNC_BEGIN": DATE,
        "TRUNC_END": DATE,
        "SHARE_AMOUNT": NUMBER,
        "NO_OF_ROOMS": _COUNT,
        "ADULTS": _COUNT,
    },
    optional={
        "CURRENCY_CODE": "[A-Za-z]{3}",
        "COMP_HOUSE": "[CHch]",
        "ACCOMPANYING_YN": "[YN]",
        "CF_DISPLAY_RECORD_01": _COUNT,
        "CF_ADULTS": _COUNT,
        "CF_CHILDREN": _COUNT,
        "CF_NO_OF_ROOMS": _COUNT,
    },
    free_text=frozenset(_FREE_TEXT.split()),
    group_keys=("GROUPBY1_SORT_COL", "GROUPBY1_COL", "TRUNC_BEGIN"),
)


@dataclass(frozen=True)
class ParsedExport:
    records: list[ReservationRecord]
    bad_rows: list[BadRow]
    tie_out: tuple[TieOut, ...] = ()
    error: Unprocessable | None = None
    """Why parsing stopped early. The rows before it still show which days the file holds."""

    def require_whole(self) -> Self:
        if self.error:
            raise self.error
        return self


def read_export(path: Path) -> ParsedExport:
    records: list[ReservationRecord] = []
    bad_rows: list[BadRow] = []
    try:
        tie_out = _read_rows(path, records, bad_rows)
    except Unprocessable as refused:
        return ParsedExport(records, bad_rows, error=refused)
    return ParsedExport(records, bad_rows, tie_out)


def _read_rows(
    path: Path, records: list[ReservationRecord], bad_rows: list[BadRow]
) -> tuple[TieOut, ...]:
    """Appends to the caller's lists, so that the rows before an error are kept."""
    stated: Counter[str] = Counter()
    erased: Counter[str] = Counter()
    rows = 0
    for part in read_parts(path, ARRIVALS):
        match part:
            case Row(rows, fields):
                read = read_row(rows, fields)
                if isinstance(read, ReservationRecord):
                    records.append(read)
                else:
                    bad_rows += read
            case ErasedRow(rows, counts):
                erased.update({name: _total(text) or 0 for name, text in counts.items()})
            case Total(tag, text) if (total := _total(text)) is not None:
                stated[tag] += total
    rooms = erased["rooms"] + sum(record.rooms for record in records)
    adults = erased["adults"] + sum(record.adults for record in records)
    return tuple(
        TieOut.model_validate({"field": field, "stated": stated.get(field), "counted": ours})
        for field, ours in zip(_OPERA_TOTALS, (rows, rooms, adults), strict=True)
    )


def _total(text: str) -> int | None:
    digits = text.strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
