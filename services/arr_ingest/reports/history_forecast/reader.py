"""Reads the report's rows. A figure that can't be read fails the file, and is never zero."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from arr_ingest.processor.containers import read_parts
from arr_ingest.processor.containers.layout import DATE, NUMBER, Layout, Row, Total
from arr_ingest.processor.containers.refusals import FEWER_DAYS, refusal
from arr_ingest.processor.errors import BadRow, FailureStage, Unprocessable
from arr_ingest.processor.fields import read_date
from counterfoil_contracts.arr_ingest.snapshots import MAX_NIGHTS, Night
from counterfoil_contracts.i18n import Text

_AMOUNT = re.compile(r"-?(\d{1,12}(\.\d{0,40})?|\.\d{1,40})", re.ASCII)
_COUNT = re.compile(r"\d{1,6}", re.ASCII)


def read_amount(text: str) -> Decimal | None:
    return Decimal(text) if _AMOUNT.fullmatch(text) else None


def _read_count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text) else None


def _read_signed_count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text.removeprefix("-")) else None


class _Kind(NamedTuple):
    read: Callable[[str], object]
    """Returns None for a bad value."""
    example: Text


_BLOCK = _Kind({"A_STAT": True, "B_FORE": False}.get, Text("A_STAT or B_FORE"))
_DAY = _Kind(read_date, Text("a date such as 25-JUL-26"))
_ROOMS = _Kind(_read_count, Text("a count such as 0 or 2"))
_SIGNED_ROOMS = _ROOMS._replace(read=_read_signed_count)
_MONEY = _Kind(read_amount, Text("an amount such as 2500 or 71.1"))
_REQUIRED = {
    "REC_TYPE": ("history", _BLOCK),
    "CONSIDERED_DATE": ("night", _DAY),
    "CF_CALC_OCC_ROOMS": ("rooms_occupied", _ROOMS),
    "CF_CALC_INV_ROOMS": ("rooms_available", _ROOMS),
    "REVENUE": ("room_revenue", _MONEY),
}
# No main figure rests on these, so a gap in them must not cost the hotel its whole file.
_OPTIONAL = {
    "ARRIVAL_ROOMS": ("arrivals", _ROOMS),
    "DEPARTURE_ROOMS": ("departures", _ROOMS),
    "COMPLIMENTARY_ROOMS": ("complimentary_rooms", _ROOMS),
    "HOUSE_USE_ROOMS": ("house_use_rooms", _ROOMS),
    "NO_SHOW_ROOMS": ("no_show_rooms", _ROOMS),
    "IND_DEDUCT_ROOMS": ("individual_rooms", _SIGNED_ROOMS),
    "IND_DEDUCT_REVENUE": ("individual_revenue", _MONEY),
    "GRP_DEDUCT_ROOMS": ("group_rooms", _SIGNED_ROOMS),
    "GRP_DEDUCT_REVENUE": ("group_revenue", _MONEY),
}
_FIELDS = _REQUIRED | _OPTIONAL

# OPERA's own results, with the figure that each should equal. It cuts tags at 30 characters.
NIGHT_RESULTS = {"CF_OCCUPANCY": "occupancy", "CF_AVERAGE_ROOM_RATE": "adr"}
REPORT_RESULTS = {
    "SUMCALC_OCCROOMSPERREPORT": "rooms_occupied",
    "SUMCALC_INVROOMSPERREPORT": "rooms_available",
    "SUMREVENUEPERREPORT": "room_revenue",
    "CF_OCCUPANCY_REPORT": "occupancy",
    "CF_AVERAGE_ROOM_RATE_REPORT": "adr",
    "SUMARRIVAL_ROOMSPERREPORT": "arrivals",
    "SUMDEPARTURE_ROOMSPERREPORT": "departures",
    "SUMCOMPLIMENTARY_ROOMSPERREPOR": "complimentary_rooms",
    "SUMHOUSE_USE_ROOMSPERREPORT": "house_use_rooms",
    "SUMNO_SHOW_ROOMSPERREPORT": "no_show_rooms",
    "SUMIND_DEDUCT_ROOMSPERREPORT": "individual_rooms",
    "SUMGRP_DEDUCT_ROOMSPERREPORT": "group_rooms",
}

HISTORY_FORECAST = Layout(
    title="History and Forecast",
    root="HISTORY_FORECAST",
    row="G_CONSIDERED_DATE",
    marks=frozenset({"REC_TYPE", "CONSIDERED_DATE", "CF_CALC_OCC_ROOMS"}),
    fields=frozenset({*_FIELDS, *NIGHT_RESULTS} - {"REC_TYPE"}),
    parent_fields=frozenset({"REC_TYPE"}),
    totals=frozenset(REPORT_RESULTS),
    required=dict.fromkeys(_REQUIRED, NUMBER)
    | {"REC_TYPE": "[A-Z]_[A-Z]+", "CONSIDERED_DATE": DATE},
    optional=dict.fromkeys([*_OPTIONAL, *NIGHT_RESULTS], NUMBER),
)


class NightRow(NamedTuple):
    night: Night
    text: Mapping[str, str]
    """By tag, as the file has it."""


@dataclass(frozen=True)
class ParsedReport:
    rows: list[NightRow]
    totals: dict[str, str]


def read_report(path: Path) -> ParsedReport:
    report = ParsedReport([], {})
    bad_rows: list[BadRow] = []
    for part in read_parts(path, HISTORY_FORECAST):
        if isinstance(part, Total):
            report.totals[part.tag] = part.text.strip()
        elif part.number > MAX_NIGHTS:
            cause = Text("The file has more than {limit:number} nights.", limit=MAX_NIGHTS)
            raise refusal("too_many_days", cause, FEWER_DAYS)
        elif isinstance(part, Row):
            read = _read_row(part)
            if isinstance(read, NightRow):
                report.rows.append(read)
            else:
                bad_rows += read
    if bad_rows:
        raise Unprocessable.from_rows(FailureStage.INPUT, bad_rows)
    if not report.rows:
        remedy = Text("Check the report's dates in OPERA, and export it again.")
        raise refusal("no_nights", Text("The file has no nights."), remedy)
    return report


def _read_row(row: Row) -> NightRow | list[BadRow]:
    text = {tag: (row.fields.get(tag) or "").strip() for tag in (*_FIELDS, *NIGHT_RESULTS)}
    values = {name: kind.read(text[tag]) for tag, (name, kind) in _FIELDS.items()}
    return [
        _bad_row(row.number, text, tag)
        for tag, (name, _) in _FIELDS.items()
        if values[name] is None and (text[tag] or tag in _REQUIRED)
    ] or NightRow(Night.model_validate(values), text)


class _BadNight(BadRow):
    def describe(self) -> Text:
        return self.problem


def _bad_row(number: int, text: Mapping[str, str], tag: str) -> BadRow:
    value = text[tag][:40]
    problem = Text(
        'Row {row} (night {night}): {field} "{value}" is not {expected}.',
        row=number,
        night=text["CONSIDERED_DATE"][:20] or "?",
        field=tag,
        value=value,
        expected=_FIELDS[tag][1].example,
    )
    return _BadNight(number, "", None, "", "unreadable_row", tag, value, problem)
