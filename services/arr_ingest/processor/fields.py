"""Parses one G_RESERVATION. No tag outside `FIELDS` is ever read."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from arr_ingest.processor.errors import BadRow
from arr_ingest.processor.records import SOURCE_TAGS, ReservationRecord
from counterfoil_contracts.i18n import Text

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_DATE = re.compile(r"(\d\d?)-(?:([A-Za-z]{3})|(\d\d?)月 ?)-((?:2[01])?\d\d)", re.ASCII)
_AMOUNT = re.compile(r"\d{1,12}(\.\d{0,20})?|\.\d{1,20}", re.ASCII)
_COUNT = re.compile(r"\d{1,4}", re.ASCII)
_PROPERTY = re.compile(r"[^\x00-\x1f\x7f/]{1,40}")
_PROFILE_KIND = re.compile(r"^[CTSG]-\s")
_MAX_TEXT = 500


@lru_cache(4096)
def read_date(text: str) -> date | None:
    """Oracle's DD-MON-RR, whose month is `7月` where the database speaks Chinese."""
    if not (match := _DATE.fullmatch(text)):
        return None
    day, name, number, year = match.groups()
    try:
        month = int(number) if number else _MONTHS.index(name.upper()) + 1
        return date(int(year) + (2000 if len(year) == 2 else 0), month, int(day))
    except ValueError:
        return None


def _amount(text: str) -> Decimal | None:
    return Decimal(text) if _AMOUNT.fullmatch(text) else None


@lru_cache(4096)
def _count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text) else None


@lru_cache(4096)
def _property(text: str) -> str | None:
    return text.upper() if _PROPERTY.fullmatch(text) else None


def without_profile_kind(name: str) -> str:
    """OPERA puts `T- ` before a travel agent, `C- ` before a company, and so on."""
    return _PROFILE_KIND.sub("", name.strip()).strip()


@lru_cache(4096)
def _companies(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(without_profile_kind, text.splitlines())))


# Each tag's parser, which returns None for a bad value, and a description of a good one.
_REQUIRED: dict[str, tuple[Callable[[str], Any], Text]] = {
    "RESORT": (_property, Text("a property code")),
    "RESV_NAME_ID": (lambda text: text or None, Text("an id")),
    "TRUNC_BEGIN": (read_date, Text("a date such as 25-JUL-26")),
    "TRUNC_END": (read_date, Text("a date such as 25-JUL-26")),
    "SHARE_AMOUNT": (_amount, Text("an amount such as 2500 or 71.1")),
    "NO_OF_ROOMS": (_count, Text("a count such as 0 or 2")),
    "ADULTS": (_count, Text("a count such as 0 or 2")),
}
FIELDS = frozenset(SOURCE_TAGS.values())
_EMPTY = dict.fromkeys(FIELDS, "")


def read_row(row_no: int, found: Mapping[Any, str | None]) -> ReservationRecord | list[BadRow]:
    text = _EMPTY | {tag: value.strip()[:_MAX_TEXT] for tag, value in found.items() if value}
    read = {tag: reader(text[tag]) for tag, (reader, _) in _REQUIRED.items()}
    arrival, departure = read["TRUNC_BEGIN"], read["TRUNC_END"]
    problems = {
        tag: explain_value(tag, text[tag][:40]) for tag, value in read.items() if value is None
    }
    if arrival and departure and departure < arrival:
        problems["TRUNC_END"] = Text(
            'TRUNC_END "{value}" is before the arrival. Correct it in OPERA and export again.',
            value=text["TRUNC_END"],
        )
    if problems:
        where = (row_no, read["RESORT"] or "", arrival, text["CONFIRMATION_NO"])
        return [
            BadRow(*where, "unreadable_row", tag, text[tag], problem)
            for tag, problem in problems.items()
        ]
    return ReservationRecord(
        row_no=row_no,
        property=read["RESORT"],
        reservation_id=read["RESV_NAME_ID"],
        confirmation_no=text["CONFIRMATION_NO"],
        guest_name=text["FULL_NAME"].lstrip("* "),
        starred=text["FULL_NAME"].startswith("*"),
        status=text["SHORT_RESV_STATUS"],
        arrival=arrival,
        departure=departure,
        nights=max((departure - arrival).days, 1),
        room_no=text["ROOM_NO"],
        room_type=text["ROOM_CATEGORY_LABEL"],
        rate_code=text["RATE_CODE"],
        market_code=text["MARKET_CODE"],
        origin=text["ORIGIN_OF_BOOKING"],
        companies=_companies(text["COMPANY_NAME"]),
        comp_house=text["COMP_HOUSE"].upper(),
        rooms=read["NO_OF_ROOMS"],
        adults=read["ADULTS"],
        currency=text["CURRENCY_CODE"].upper(),
        share_amount=read["SHARE_AMOUNT"],
    )


@lru_cache(4096)
def explain_value(tag: str, value: str) -> Text:
    if not value:
        return Text("{field} is empty. Correct it in OPERA and export again.", field=tag)
    return Text(
        '{field} "{value}" is not {expected}. Correct it in OPERA and export again.',
        field=tag,
        value=value,
        expected=_REQUIRED[tag][1],
    )
