"""Writes a simulated hotel's files: OPERA's two reports, its rules and its budget."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape

import yaml

from counterfoil.synthetic.book import Booking, Hotel, days_between

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n<!-- Synthetic data. -->\n'
# OPERA cuts a tag at 30 characters, hence PERREPOR.
_REPORT_TOTALS = {
    "NO_ROOMS": "SUMNO_ROOMSPERREPORT",
    "CF_CALC_OCC_ROOMS": "SUMCALC_OCCROOMSPERREPORT",
    "CF_CALC_INV_ROOMS": "SUMCALC_INVROOMSPERREPORT",
    "INVENTORY_ROOMS": "SUMINVENTORY_ROOMSPERREPORT",
    "CF_OOO_ROOMS": "SUMOOO_ROOMSPERREPORT",
    "REVENUE": "SUMREVENUEPERREPORT",
    "ARRIVAL_ROOMS": "SUMARRIVAL_ROOMSPERREPORT",
    "DEPARTURE_ROOMS": "SUMDEPARTURE_ROOMSPERREPORT",
    "COMPLIMENTARY_ROOMS": "SUMCOMPLIMENTARY_ROOMSPERREPOR",
    "HOUSE_USE_ROOMS": "SUMHOUSE_USE_ROOMSPERREPORT",
    "DAY_USE_ROOMS": "SUMDAY_USE_ROOMSPERREPORT",
    "NO_SHOW_ROOMS": "SUMNO_SHOW_ROOMSPERREPORT",
    "IND_DEDUCT_ROOMS": "SUMIND_DEDUCT_ROOMSPERREPORT",
    "GRP_DEDUCT_ROOMS": "SUMGRP_DEDUCT_ROOMSPERREPORT",
}
_NIGHT_TAGS = (*_REPORT_TOTALS, "IND_DEDUCT_REVENUE", "GRP_DEDUCT_REVENUE")


def arrivals_xml(hotel: Hotel, first: date, last: date, as_of: date) -> bytes:
    """The report "Arrivals: Detailed" for these days, as run on the morning of `as_of`."""
    booked = [booking for booking in hotel.bookings(first, last) if booking.status(as_of)]
    rows = (_reservation(hotel, booking, as_of) for booking in booked)
    group = _list("G_RESERVATION", rows) + _fields({"CS_DISPLAY_GROUP": len(booked)})
    totals = {"SUM_ADULTS": sum(booking.adults for booking in booked), "SUM_ROOMS": len(booked)}
    return _document("RES_DETAIL", _list("G_GROUP_BY1", [group]) + _fields(totals))


def history_forecast_xml(hotel: Hotel, first: date, last: date, as_of: date) -> bytes:
    """The report "History and Forecast" for these nights, as run on the morning of `as_of`."""
    nights = _nights(hotel, first, last, as_of)
    blocks: dict[str, list[str]] = defaultdict(list)
    for night, counts in nights.items():
        fields = {tag: counts[tag] for tag in _NIGHT_TAGS} | _ratios(counts, "")
        fields["CONSIDERED_DATE"] = _date(night)
        if night >= as_of:
            fields["NO_SHOW_ROOMS"] = ""
        blocks["A_STAT" if night < as_of else "B_FORE"].append(_fields(fields))
    page = _list(
        "G_REC_TYPE",
        (
            _fields({"REC_TYPE": kind}) + _list("G_CONSIDERED_DATE", rows)
            for kind, rows in blocks.items()
        ),
    )
    sums = sum(nights.values(), Counter[str]())
    totals = {total: sums[tag] for tag, total in _REPORT_TOTALS.items()} | _ratios(sums, "_REPORT")
    return _document("HISTORY_FORECAST", _list("G_GPAGEID", [page]) + _fields(totals))


def rules_yaml(hotel: Hotel) -> str:
    """Rules that give each booking its segment's channel and commission."""
    rules = {
        "exclude_statuses": ["CXL", "NOSH"],
        "channels": [
            {"name": segment.channel, "companies": list(segment.companies)}
            for segment in hotel.segments
            if segment.companies
        ],
        "default_channel": next(each.channel for each in hotel.segments if not each.companies),
        "prices": [
            {"channel": segment.channel, "commission": str(segment.commission)}
            for segment in hotel.segments
            if segment.commission
        ],
    }
    return yaml.safe_dump(rules, allow_unicode=True, sort_keys=False, default_flow_style=None)


def budget_csv(hotel: Hotel, first: date, last: date) -> bytes:
    """A budget for each month of these days, at the hotel's usual occupancy and rate."""
    lines = ["month,rooms,room_revenue"]
    for year, month in dict.fromkeys((day.year, day.month) for day in days_between(first, last)):
        nights = monthrange(year, month)[1]
        rooms = round(hotel.rooms * nights * hotel.occupancy * hotel.season(month))
        lines.append(f"{year}-{month:02},{rooms},{round(rooms * hotel.rate, -3)}")
    return "\n".join([*lines, ""]).encode()


def _nights(hotel: Hotel, first: date, last: date, as_of: date) -> dict[date, Counter[str]]:
    counts: dict[date, Counter[str]] = defaultdict(Counter)
    for booking in hotel.stays(first, last):
        counts[booking.arrival]["NO_SHOW_ROOMS"] += booking.status(as_of) == "NOSH"
        if not booking.holds_room(as_of):
            continue
        counts[booking.arrival]["ARRIVAL_ROOMS"] += 1
        counts[booking.departure]["DEPARTURE_ROOMS"] += 1
        kind, rate = "IND" if booking.segment.share else "GRP", int(booking.rate)
        for night in booking.nights():
            counts[night].update(("NO_ROOMS", "CF_CALC_OCC_ROOMS", f"{kind}_DEDUCT_ROOMS"))
            counts[night].update({"REVENUE": rate, f"{kind}_DEDUCT_REVENUE": rate})
            counts[night]["COMPLIMENTARY_ROOMS"] += not rate
    inventory = Counter(INVENTORY_ROOMS=hotel.rooms, CF_CALC_INV_ROOMS=hotel.rooms)
    return {night: counts[night] + inventory for night in days_between(first, last)}


def _ratios(counts: Counter[str], suffix: str) -> dict[str, object]:
    occupied = Decimal(counts["CF_CALC_OCC_ROOMS"])
    return {
        f"CF_OCCUPANCY{suffix}": 100 * occupied / counts["CF_CALC_INV_ROOMS"],
        f"CF_AVERAGE_ROOM_RATE{suffix}": counts["REVENUE"] / occupied if occupied else 0,
    }


def _reservation(hotel: Hotel, booking: Booking, as_of: date) -> str:
    profile_kind = "T" if booking.segment.commission else "C"
    return _fields(
        {
            "RESORT": hotel.property,
            "RESV_NAME_ID": booking.number,
            "CONFIRMATION_NO": booking.number,
            "FULL_NAME": f"Guest {booking.number % 1000:04}",
            "SHORT_RESV_STATUS": booking.status(as_of),
            "TRUNC_BEGIN": _date(booking.arrival),
            "TRUNC_END": _date(booking.departure),
            "ROOM_CATEGORY_LABEL": booking.room_type,
            "RATE_CODE": booking.segment.rate_code,
            "MARKET_CODE": booking.segment.market_code,
            "COMPANY_NAME": booking.company and f"{profile_kind}- {booking.company}",
            "COMP_HOUSE": "" if booking.rate else "C",
            "NO_OF_ROOMS": 1,
            "ADULTS": booking.adults,
            "CURRENCY_CODE": hotel.currency,
            "SHARE_AMOUNT": booking.rate,
        }
    )


def _date(day: date) -> str:
    return f"{day:%d}-{_MONTHS[day.month - 1]}-{day:%y}"


def _fields(fields: Mapping[str, object]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>\n" for tag, value in fields.items())


def _list(tag: str, items: Iterable[str]) -> str:
    inside = "".join(f"<{tag}>\n{item}</{tag}>\n" for item in items)
    return f"<LIST_{tag}>\n{inside}</LIST_{tag}>\n"


def _document(root: str, content: str) -> bytes:
    return f"{_PROLOGUE}<{root}>\n{content}</{root}>\n".encode()
