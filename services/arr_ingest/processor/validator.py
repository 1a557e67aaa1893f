"""Checks a result against its source and its workbook. It shares none of the rules' code."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from arr_ingest.processor.errors import FailureStage, Unprocessable
from arr_ingest.processor.records import ReservationRecord
from arr_ingest.processor.validator_source import SourceRow
from arr_ingest.processor.workbook_terms import COLUMNS, SHEETS, TOTAL
from counterfoil_contracts.arr_ingest.days import Breakdown, DaySummary
from counterfoil_contracts.i18n import Text

_CHECKED = (
    *("confirmation_no", "channel", "arrival", "departure", "currency", "rooms", "room_nights"),
    *("share_amount", "opera_rate", "price", "revenue"),
)

Sharers = dict[int, list[ReservationRecord]]
"""Each room's sharers, by the number of the row that holds the room."""


def validate(
    source: list[SourceRow], day: DaySummary, records: list[ReservationRecord], book: Path
) -> None:
    sharers = _sharers(records)
    faults = (
        *islice(_against_source(source, day, records, sharers), 3),
        *islice(_nights(records, sharers), 3),
        *islice(_arithmetic(day, records), 3),
        *islice(_against_workbook(book, day, records), 3),
    )
    if faults:
        detail = Text(
            "The result failed its own check, so nothing was committed: {faults}. "
            "Please report this.",
            faults=Text.clauses(faults),
        )
        raise Unprocessable(FailureStage.VALIDATION, "validation_failed", detail)


def _spellings(day: date) -> set[str]:
    """Every way in which Oracle writes a date."""
    name = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"[day.month * 3 - 3 : day.month * 3]
    numbers = [f"{n}月{space}" for n in (day.month, f"{day.month:02}") for space in ("", " ")]
    return {
        f"{d}-{month}-{year}"
        for d in (day.day, f"{day.day:02}")
        for month in (name, *numbers)
        for year in (f"{day.year:04}", f"{day.year % 100:02}")
    }


def _sharers(records: list[ReservationRecord]) -> Sharers:
    by_room = defaultdict(list)
    for r in records:
        if r.reason == "shares_room":
            by_room[r.room_no, r.currency].append(r)
    holders = (r for r in records if r.starred and r.channel is not None)
    return {r.row_no: by_room.pop((r.room_no, r.currency), []) for r in holders}


def _against_source(
    source: list[SourceRow], day: DaySummary, records: list[ReservationRecord], sharers: Sharers
) -> Iterator[Text]:
    dates = {d: _spellings(d) for d in {day.business_date, *(r.departure for r in records)}}
    of_the_day = [
        row
        for row in source
        if row.property == day.property and row.arrival in dates[day.business_date]
    ]
    by_id = {row.id: row for row in of_the_day}
    numbers = [row.number for row in of_the_day if row.number]
    if list(by_id) != list(dict.fromkeys(record.reservation_id for record in records)) or (
        numbers and numbers != [record.row_no for record in records]
    ):
        yield Text(
            "the file has {count} rows of this day, and the result has other ones",
            count=len(of_the_day),
        )
        return
    seen = set()
    for record in records:
        row = by_id[record.reservation_id]
        guests = (row, *(by_id[other.reservation_id] for other in sharers.get(record.row_no, ())))
        same = (
            Decimal(row.rate) == record.share_amount
            and max(int(guest.rooms) for guest in guests) == record.rooms
            and row.departure in dates[record.departure]
        )
        if not same:
            yield Text("row {row} differs from the file", row=record.row_no)
        if (record.reservation_id in seen) != (record.outcome == "duplicate"):
            yield Text(
                "row {row} is counted twice, or is wrongly called a duplicate", row=record.row_no
            )
        seen.add(record.reservation_id)


def _nights(records: list[ReservationRecord], sharers: Sharers) -> Iterator[Text]:
    """Goes through each sold room night by night."""
    if sum(map(len, sharers.values())) != sum(r.reason == "shares_room" for r in records):
        yield Text("a sharer's room is missing")
    for r in records:
        guests = (r, *sharers.get(r.row_no, ())) if r.outcome == "sold" else ()
        stays = [((g.departure - g.arrival).days or 1, g.share_amount) for g in guests]
        nights = max(stays)[0] if stays else 0
        even = [(nights, r.opera_rate, r.price)] if nights else []
        parts = [(n.nights, n.opera_rate, n.price) for n in r.nightly_rates] or even
        passed, revenue, opera_revenue = 0, Decimal(0), Decimal(0)
        for count, opera_rate, price in parts:
            for night in (passed, passed + count - 1):
                rate = sum((amount for length, amount in stays if length > night), Decimal(0))
                if opera_rate is None or opera_rate != rate.quantize(opera_rate, ROUND_HALF_UP):
                    yield Text("row {row}'s rate is not the sum of its guests' rates", row=r.row_no)
            passed += count
            revenue += (price or 0) * count * (r.rooms or 1)
            opera_revenue += (opera_rate or 0) * count * (r.rooms or 1)
        if (passed, r.room_nights) != (nights, nights * r.rooms):
            yield Text("row {row}'s room nights are not those of its guests", row=r.row_no)
        if (revenue, opera_revenue) != (r.revenue, r.opera_revenue):
            yield Text("row {row}'s revenue is not the sum of its nights", row=r.row_no)


def _arithmetic(day: DaySummary, records: list[ReservationRecord]) -> Iterator[Text]:
    if day.record_count != len(records) or +Counter(dict(day.outcomes)) != Counter(
        record.outcome for record in records
    ):
        yield Text("the outcomes don't add up to the rows")
    for r in records:
        if (r.channel is not None) != (r.outcome in ("sold", "zeroed")):
            yield Text("row {row}'s channel contradicts its outcome", row=r.row_no)
    yield from _sums(day, records, "revenue")
    yield from _sums(day.opera, records, "opera_revenue")


def _sums(stated: Breakdown, records: list[ReservationRecord], revenue: str) -> Iterator[Text]:
    sums: defaultdict[tuple[str | None, str], list[Any]] = defaultdict(lambda: [0, 0, 0, 0])
    for r in records:
        if r.channel is not None:
            for running in (sums[r.channel, r.currency], sums[None, r.currency]):
                running[0] += r.rooms
                running[1] += r.rooms * (r.outcome == "sold")
                running[2] += r.room_nights
                running[3] += getattr(r, revenue)
    for figures in (*stated.channels, *stated.totals):
        name = getattr(figures, "channel", None)
        said = [figures.rooms, figures.rooms_sold, figures.room_nights, figures.revenue]
        if sums.pop((name, figures.currency), None) != said:
            yield Text("{name} is not the sum of its rows", name=name or Text("the total"))
        elif not _is_the_average(figures.arr, figures.revenue, figures.room_nights):
            yield Text("{name} has a wrong ARR", name=name or Text("the total"))
    if sums:
        yield Text("a channel or a currency is missing")


def _is_the_average(arr: Decimal | None, revenue: Decimal, room_nights: int) -> bool:
    if arr is None or not room_nights:
        return arr is None and not room_nights
    half_a_unit = Fraction(10) ** int(revenue.as_tuple().exponent) / 2
    return -half_a_unit < Fraction(arr) - Fraction(revenue) / room_nights <= half_a_unit


def _against_workbook(
    path: Path, day: DaySummary, records: list[ReservationRecord]
) -> Iterator[Text]:
    with CalamineWorkbook.from_path(path) as book:
        summary = book.get_sheet_by_name(SHEETS["summary"]).to_python()
        shown = Counter(tuple(row[:7] + row[8:10]) for row in summary)
        both = zip(
            (*day.channels, *day.totals), (*day.opera.channels, *day.opera.totals), strict=True
        )
        for priced, opera in both:
            name = getattr(priced, "channel", TOTAL)
            counts = (priced.rooms, priced.rooms_sold, priced.room_nights)
            amounts = map(_as_read, (priced.revenue, priced.arr, opera.revenue, opera.arr))
            if not shown[(name, priced.currency, *counts, *amounts)]:
                yield Text("the summary's line for {name} differs from the facts", name=name)

        unseen = {record.row_no: record for record in records}
        names = {COLUMNS[n]: n for n in _CHECKED}
        for sheet, has_rooms in (("rooms", True), ("left_out", False)):
            rows = book.get_sheet_by_name(SHEETS[sheet]).iter_rows()
            columns = [
                (i, names[str(title)]) for i, title in enumerate(next(rows)) if title in names
            ]
            for cells in rows:
                record = unseen.pop(cells[0], None)  # type: ignore[arg-type]
                if record is None or (record.channel is not None) != has_rooms:
                    yield Text(
                        "the sheet {sheet} has a row that it should not have", sheet=SHEETS[sheet]
                    )
                elif any(cells[i] != _as_read(getattr(record, name)) for i, name in columns):
                    yield Text("the workbook's row {row} differs from the facts", row=record.row_no)
        if unseen:
            yield Text("the workbook lacks {count} rows", count=len(unseen))


def _as_read(value: object) -> Any:
    """A spreadsheet keeps 16 digits of a number."""
    if isinstance(value, Decimal):
        return float(f"{float(value):.16G}")
    return "" if value is None else value
