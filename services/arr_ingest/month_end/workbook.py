"""The month workbook: a summary with a chart, each channel's bookings, and the provenance."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from operator import attrgetter
from pathlib import Path

from arr_ingest.grouping import grouped
from arr_ingest.month_end.booking_sheet import HEADINGS, TOTAL, write_bookings
from arr_ingest.month_end.bookings import Booking
from arr_ingest.month_end.layout import Document, Heading, Page, new_document
from arr_ingest.month_end.provenance_sheet import PROVENANCE, write_provenance
from arr_ingest.month_end.sheet_names import sheet_names
from arr_ingest.processor.long_sheet import Cell
from arr_ingest.processor.sheets import ACCENT, MUTED
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figure_labels import (
    BASES,
    COMPARISONS,
    DIMENSIONS,
    ESTIMATE_NOTE,
    METRICS,
)
from counterfoil_contracts.arr_ingest.figures import Compare, FigureRow, Metric, MetricValues
from counterfoil_contracts.arr_ingest.month_end import NIGHT_METRICS, MonthEnd
from counterfoil_contracts.i18n import Language, Text

TITLE = Text.with_context("workbook", "Month end")
_SUMMARY = Text.with_context("sheet", "Summary")
_BY_CHANNEL = {
    "channel": Heading(DIMENSIONS["channel"], 30),
    "currency": HEADINGS["currency"],
    "rooms": Heading(METRICS["rooms"], 17, figures=True),
    "room_nights": Heading(METRICS["room_nights"], 17, figures=True),
    "opera_revenue": HEADINGS["opera_revenue"],
    "commission": Heading(METRICS["commission"], 18, figures=True),
    "revenue": HEADINGS["revenue"],
    "arr": Heading(METRICS["arr"], 21, figures=True),
    "share": Heading(Text.with_context("column", "Share of net"), 15, figures=True),
}
_BOOKING_COLUMNS = (
    *("confirmation_no", "guest_name", "companies", "room_type", "rate_code", "currency"),
    *("arrival", "check_out", "rooms", "room_nights", "opera_revenue", "commission_rate"),
    *("commission", "revenue", "remarks"),
)
_ARR_MEANING = Text("ARR is net revenue over room nights. It is not History and Forecast's ADR.")
_CHANGE = Text.with_context("workbook", "Change")
_PARTIAL_CHANGE = Text.with_context("workbook", "Change, same days")
_CHART_ROWS = 15
_CHART_CHANNELS = 12


def write_workbook(
    path: Path, month: MonthEnd, bookings: Sequence[Booking], language: Language | None
) -> Sequence[Notice]:
    order = "check_out" if month.basis == "departure" else "arrival"
    in_order = sorted(bookings, key=attrgetter(order, "confirmation_no"))
    by_channel = grouped(in_order, attrgetter("channel"))
    channels = dict.fromkeys(row.channel or "" for row in month.channels)
    with new_document(path, month, language) as document:
        _write_summary(document, bookings)
        taken = [document.say(_SUMMARY), document.say(PROVENANCE)]
        for channel, name in sheet_names(channels, taken).items():
            titles = (channel, document.say(BASES[month.basis]))
            write_bookings(document, name, titles, _BOOKING_COLUMNS, by_channel[channel])
        write_provenance(document)
    return month.warnings


def _write_summary(document: Document, bookings: Sequence[Booking]) -> None:
    month = document.month
    page = Page(document, document.say(_SUMMARY), (each.width for each in _BY_CHANNEL.values()))
    page.sheet.hide_gridlines(2)
    page.sheet.fit_to_pages(1, 1)
    page.title(f"{document.say(TITLE)} {month.first:%Y-%m}")
    page.paragraphs((warning.detail for warning in month.warnings), "warning")
    if month.nights:
        _write_nights(page, month.nights, month.comparisons)
    if month.totals:
        _write_channels(document, page)
        page.paragraphs([ESTIMATE_NOTE, _ARR_MEANING, *_notes_on_bookings(month, bookings)])


def _write_nights(page: Page, nights: FigureRow, comparisons: Mapping[Compare, FigureRow]) -> None:
    def write(label: Text, values: MetricValues | None, style: str = "plain") -> None:
        cells = (_cell(metric, getattr(values, metric, None)) for metric in NIGHT_METRICS)
        page.line(label, nights.currency, *cells, style=style)

    page.heading(Text.with_context("workbook", "The hotel, from History and Forecast"))
    metrics = (Heading(METRICS[metric], figures=True) for metric in NIGHT_METRICS)
    page.header([Heading(Text.verbatim("")), HEADINGS["currency"], *metrics])
    write(Text.with_context("workbook", "This month"), nights, "total")
    for compare, row in comparisons.items():
        write(COMPARISONS[compare], row.compared)
        changes = (_change(row, metric) for metric in NIGHT_METRICS)
        page.changes(_PARTIAL_CHANGE if row.partial_change else _CHANGE, None, *changes)


def _change(row: FigureRow, metric: Metric) -> Cell:
    if metric != "occupancy":
        return _fraction((row.change_percent or {}).get(metric))
    if row.change is None or row.change.occupancy is None:
        return None
    points = f"{row.change.occupancy:+}"
    return Text("{change} points", change=points)


def _cell(metric: str, value: Decimal | int | None) -> Cell:
    return _fraction(value) if metric == "occupancy" else value


def _fraction(percent: Decimal | int | None) -> float | None:
    return None if percent is None else float(percent / 100)


def _write_channels(document: Document, page: Page) -> None:
    def cells(name: str | None, row: FigureRow, total: FigureRow) -> list[Cell]:
        share = float((row.revenue or 0) / total.revenue) if total.revenue else None
        return [name, *attrgetter(*list(_BY_CHANNEL)[1:-1])(row), share]

    month, charts = document.month, []
    page.heading(Text("Channels: {basis}", basis=BASES[month.basis]))
    page.header(_BY_CHANNEL.values())
    for total in month.totals:
        first = page.row
        for row in month.channels:
            if row.currency == total.currency:
                page.line(*cells(row.channel, row, total))
        charts.append((total.currency, first, min(page.row, first + _CHART_CHANNELS) - 1))
        page.line(*cells(TOTAL, total, total), style="total")
    for currency, first, last in charts:
        _draw_chart(document, page, currency, first, last)


def _draw_chart(document: Document, page: Page, currency: str, first: int, last: int) -> None:
    series = {
        document.say(_BY_CHANNEL[name].label): (list(_BY_CHANNEL).index(name), colour)
        for name, colour in (("opera_revenue", MUTED), ("revenue", ACCENT))
    }
    title = f"{document.say(Text.with_context('workbook', 'Revenue by channel'))} ({currency})"
    size = (1200, _CHART_ROWS * 20)
    document.book.column_chart(page.sheet, page.row + 1, title, series, (first, last), size)
    page.row += _CHART_ROWS + 2


def _notes_on_bookings(month: MonthEnd, bookings: Sequence[Booking]) -> Iterator[Text]:
    if agreed := sorted({booking.channel for booking in bookings if booking.price_difference}):
        yield Text(
            "Commission is gross less net. In {channels} it includes the difference between "
            "OPERA's rate and an agreed price, which is owed to nobody.",
            channels=agreed,
        )
    if month.basis == "stay":
        yield Text(
            "Each booking shows only its nights in this month, and its rooms count once for each "
            "night."
        )
