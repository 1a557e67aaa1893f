"""A sheet of bookings, with their totals above a frozen header."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from arr_ingest.grouping import grouped
from arr_ingest.month_end.bookings import ADDED, Booking, total
from arr_ingest.month_end.layout import Document, Heading, Page, text_width
from arr_ingest.processor.long_sheet import Cell
from counterfoil_contracts.arr_ingest.figure_labels import METRICS
from counterfoil_contracts.i18n import Text

TOTAL = Text.with_context("workbook", "Total")
HEADINGS = {
    "arrival": Heading(Text.with_context("column", "Arrival"), 12, figures=True),
    "check_out": Heading(Text.with_context("column", "Check-out"), 14, figures=True),
    "confirmation_no": Heading(Text.with_context("column", "Confirmation"), 15),
    "guest_name": Heading(Text.with_context("column", "Guest"), 22),
    "companies": Heading(Text.with_context("column", "Company or agent"), 24),
    "room_type": Heading(Text.with_context("column", "Room type"), 12),
    "rate_code": Heading(Text.with_context("column", "Rate code"), 12),
    "currency": Heading(Text.with_context("column", "Currency"), 11),
    "rooms": Heading(METRICS["rooms"], 11, figures=True),
    "room_nights": Heading(METRICS["room_nights"], 16, figures=True),
    "opera_revenue": Heading(Text.with_context("column", "Gross (estimate)"), 19, figures=True),
    "commission_rate": Heading(Text.with_context("column", "Commission rate"), 17, figures=True),
    "commission": Heading(METRICS["commission"], 17, figures=True),
    "commission_due": Heading(METRICS["commission"], 17, figures=True),
    "price_difference": Heading(Text.with_context("column", "Price difference"), 20, figures=True),
    "revenue": Heading(Text.with_context("column", "Net (estimate)"), 19, figures=True),
    "remarks": Heading(Text.with_context("column", "Remarks"), 14),
}
_SUMMED = {*ADDED, "commission_due", "price_difference"}
_MAX_REMARKS_WIDTH = 60

AGREED_PRICE = Text.with_context("remark", "Agreed price")
NOT_CHARGED = Text.with_context("remark", "Not charged")
_SHARED = Text.with_context("remark", "Shared room")
_NOT_ARRIVED = Text.with_context("remark", "Arrival not confirmed")
_NOT_LEFT = Text.with_context("remark", "Not yet checked out")
ZEROED = ("complimentary", "house_use", "zero_rule")


def write_bookings(
    document: Document,
    name: str,
    titles: Sequence[str],
    columns: Sequence[str],
    bookings: Sequence[Booking],
) -> None:
    """`columns` are keys of `HEADINGS`. The first must not be summed, since it says "Total"."""
    say = cache(document.say)

    def remarks(booking: Booking) -> str:
        return "; ".join(map(say, _remarks(booking, document)))

    formatters: dict[str, Callable[[Booking], Cell]] = {
        "companies": lambda booking: "; ".join(booking.companies),
        "commission_rate": lambda b: (
            None if b.commission_rate is None else float(b.commission_rate)
        ),
        "remarks": remarks,
    }
    widths = {column: HEADINGS[column].width for column in columns}
    longest = max(map(text_width, set(map(remarks, bookings))), default=0)
    widths["remarks"] = min(max(widths["remarks"], longest + 1), _MAX_REMARKS_WIDTH)

    page = Page(document, name, widths.values())
    page.title(*titles)
    for currency, own in sorted(grouped(bookings, attrgetter("currency")).items()):
        sums: dict[str, Cell] = {column: total(own, column) for column in _SUMMED}
        sums |= {columns[0]: TOTAL, "currency": currency}
        page.line(*map(sums.get, columns), style="total")
    readers = [formatters.get(column) or attrgetter(column) for column in columns]
    rows = ([read(booking) for read in readers] for booking in bookings)
    page.table((HEADINGS[column] for column in columns), rows)


def _remarks(booking: Booking, document: Document) -> list[Text]:
    """A zero rule's own reason is left out, since the hotel wrote it for itself."""
    applies = {
        AGREED_PRICE: booking.reason == "rule_amount",
        NOT_CHARGED: booking.reason in ZEROED,
        _SHARED: booking.starred,
        _NOT_ARRIVED: not booking.arrived,
        _NOT_LEFT: booking.arrived and not booking.left_by(document.month.today),
    }
    return [remark for remark, true in applies.items() if true]
