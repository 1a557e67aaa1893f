"""The day's workbook: a summary with a chart, the rooms, the rows left out, the provenance."""

from collections.abc import Callable, Iterable
from datetime import date
from operator import attrgetter
from pathlib import Path

from xlsxwriter.worksheet import Worksheet

from arr_ingest.processor.long_sheet import Cell
from arr_ingest.processor.money import minor_digits
from arr_ingest.processor.records import ReservationRecord
from arr_ingest.processor.sheets import ACCENT, MUTED, StyledWorkbook, new_book
from arr_ingest.processor.workbook_terms import COLUMNS, OUTCOMES, REASONS, SHEETS, TOTAL, bilingual
from counterfoil_contracts.arr_ingest.days import DaySummary, Figures, TieOut
from counterfoil_contracts.i18n import LANGUAGES, Text

# Columns, with their widths.
_SUMMARY = {
    "channel": 24, "currency": 10, "rooms": 10, "rooms_sold": 12, "room_nights": 13,
    "revenue": 23, "arr": 20, "share": 17, "opera_revenue": 25, "opera_arr": 22,
}  # fmt: skip
_BOOKING = {
    "confirmation_no": 15, "guest_name": 24, "room_no": 9, "room_type": 13, "rate_code": 13,
    "companies": 34, "origin": 10, "status": 10, "arrival": 12, "departure": 15, "currency": 12,
}  # fmt: skip
_ROOMS = {"row_no": 10, "channel": 17} | _BOOKING | {
    "rooms": 12, "room_nights": 17, "opera_rate": 17, "price": 14, "revenue": 27, "outcome": 15,
    "reason": 42,
}  # fmt: skip
_LEFT_OUT = {"row_no": 10, "outcome": 16, "reason": 42} | _BOOKING | {"share_amount": 20}
_TIE_OUT_FIELDS = {
    "CS_DISPLAY_GROUP": Text.with_context("workbook", "Rows (CS_DISPLAY_GROUP)"),
    "SUM_ROOMS": Text.with_context("workbook", "Rooms (SUM_ROOMS)"),
    "SUM_ADULTS": Text.with_context("workbook", "Adults (SUM_ADULTS)"),
}
_ARR_MEANING = Text.with_context(
    "workbook",
    "ARR is the booked rate of arriving rooms over their whole stay, not the night's ADR.",
)
_PRICE_MEANING = Text.with_context(
    "workbook",
    "Revenue is estimated as first-night rate × nights. Net follows the rules; gross is OPERA's.",
)
_FIRST_CHANNEL_ROW = 4
_CHART_ROWS = 18


def workbook_name(business_date: date) -> str:
    return f"{business_date.month}.{business_date.day}.xlsx"


def write_workbook(path: Path, day: DaySummary, records: list[ReservationRecord]) -> None:
    digits = max((minor_digits(total.currency) for total in day.totals), default=2)
    rooms = sorted((r for r in records if r.channel is not None), key=attrgetter("channel"))
    left_out = sorted((r for r in records if r.channel is None), key=attrgetter("outcome"))
    with new_book(path, digits) as book:
        _summary(book, day)
        _rows(book, "rooms", _ROOMS, rooms)
        _rows(book, "left_out", _LEFT_OUT, left_out)
        _provenance(book, day)


def _summary(book: StyledWorkbook, day: DaySummary) -> None:
    sheet = book.sheet("summary", _SUMMARY.values())
    sheet.hide_gridlines(2)
    title = [
        day.property,
        str(day.business_date),
        bilingual(Text.with_context("workbook", "Arrivals by channel")),
    ]
    title += [bilingual(Text.with_context("workbook", "Provisional"))] * day.provisional
    book.write(sheet, 0, ["  ·  ".join(title)], "title")
    book.write(sheet, 1, [bilingual(_ARR_MEANING)], "note")
    book.write(sheet, 2, [bilingual(_PRICE_MEANING)], "note")
    book.header(sheet, _FIRST_CHANNEL_ROW - 1, list(_SUMMARY))
    sheet.freeze_panes(_FIRST_CHANNEL_ROW, 0)

    row, charts = _FIRST_CHANNEL_ROW, []
    channels = sorted(
        zip(day.channels, day.opera.channels, strict=True), key=lambda c: -c[0].revenue
    )
    for total, opera_total in zip(day.totals, day.opera.totals, strict=True):
        first = row
        for priced, opera in channels:
            if priced.currency == total.currency:
                book.write(sheet, row, _figures(priced.channel, priced, opera, total))
                row += 1
        charts.append((total.currency, first, row - 1))
        book.write(sheet, row, _figures(TOTAL, total, opera_total, total), "total")
        row += 1
    for currency, first, last in charts:
        _chart(book, sheet, row + 1, currency, first, last)
        row += _CHART_ROWS
    if day.warnings:
        book.write(sheet, row + 1, [bilingual(Text.with_context("workbook", "Notes"))], "heading")
        lines = (w.detail.render(language) for w in day.warnings for language in LANGUAGES)
        for offset, line in enumerate(lines):
            book.write(sheet, row + 2 + offset, [line], "note" if offset % 2 else "plain")
    sheet.fit_to_pages(1, 1)


def _figures(name: str, priced: Figures, opera: Figures, total: Figures) -> list[Cell]:
    share = float(priced.revenue / total.revenue) if total.revenue else None
    counts = (priced.rooms, priced.rooms_sold, priced.room_nights)
    return [
        name,
        priced.currency,
        *counts,
        priced.revenue,
        priced.arr,
        share,
        opera.revenue,
        opera.arr,
    ]


def _chart(
    book: StyledWorkbook, sheet: Worksheet, top: int, currency: str, first: int, last: int
) -> None:
    series = {
        COLUMNS[name].replace("\n", " "): (list(_SUMMARY).index(name), colour)
        for name, colour in (("revenue", ACCENT), ("opera_revenue", MUTED))
    }
    title = bilingual(Text.with_context("workbook", "Revenue by channel")) + f" ({currency})"
    book.column_chart(sheet, top, title, series, (first, last), (1100, (_CHART_ROWS - 1) * 20))


def _reason(record: ReservationRecord) -> str:
    """Lists each night's price if it changes, since the price column shows only the first."""
    reason = REASONS[record.reason] + (f": {record.detail}" if record.detail else "")
    if not record.nightly_rates:
        return reason
    return f"{reason} ({' + '.join(f'{n.nights} × {n.price:,}' for n in record.nightly_rates)})"


_FORMATTERS: dict[str, Callable[[ReservationRecord], Cell]] = {
    "companies": lambda record: "; ".join(record.companies),
    "outcome": lambda record: OUTCOMES[record.outcome],
    "reason": _reason,
}


def _rows(
    book: StyledWorkbook, name: str, columns: dict[str, int], records: Iterable[ReservationRecord]
) -> None:
    readers = [_FORMATTERS.get(column) or attrgetter(column) for column in columns]
    rows = ([read(record) for read in readers] for record in records)
    book.table(book.sheet(name, columns.values()), 0, list(columns), rows)


def _provenance(book: StyledWorkbook, day: DaySummary) -> None:
    sheet = book.sheet("provenance", (38, 18, 18, 34))
    sheet.hide_gridlines(2)
    book.write(sheet, 0, [SHEETS["provenance"]], "title")
    lines: list[tuple[str, Cell]] = [
        (bilingual(Text.with_context("workbook", "Property")), day.property),
        (bilingual(Text.with_context("workbook", "Business date")), day.business_date),
        (bilingual(Text.with_context("workbook", "Export's SHA-256")), day.source_sha256),
        (bilingual(Text.with_context("workbook", "Rule set's SHA-256")), day.rule_set_sha256),
        (bilingual(Text.with_context("workbook", "Processor")), day.processor_version),
        (bilingual(Text.with_context("workbook", "Rows of this day")), day.record_count),
    ]
    lines += [(f"    {OUTCOMES[outcome]}", count) for outcome, count in day.outcomes]
    for row, line in enumerate(lines, 2):
        book.write(sheet, row, line, "left")
    top = len(lines) + 3
    book.write(
        sheet,
        top,
        [bilingual(Text.with_context("workbook", "Tie-out for the whole file"))],
        "heading",
    )
    book.header(sheet, top + 1, ("field", "stated", "counted", "outcome"))
    for row, tie in enumerate(day.tie_out, top + 2):
        cells = (
            bilingual(_TIE_OUT_FIELDS[tie.field]),
            tie.stated,
            tie.counted,
            bilingual(_agreement(tie)),
        )
        book.write(sheet, row, cells, "left")


def _agreement(tie: TieOut) -> Text:
    if tie.stated is None:
        return Text.with_context("workbook", "Not in the file")
    if tie.stated == tie.counted:
        return Text.with_context("workbook", "Agrees")
    return Text.with_context("workbook", "Differs")
