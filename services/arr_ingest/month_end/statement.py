"""A commission statement. It goes to the agency, so it has nothing but that channel's bookings.

That rules out guests' and companies' names, and the month's warnings that quote other bookings.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import attrgetter
from pathlib import Path

from arr_ingest.grouping import grouped
from arr_ingest.month_end.booking_sheet import (
    AGREED_PRICE,
    HEADINGS,
    NOT_CHARGED,
    TOTAL,
    ZEROED,
    write_bookings,
)
from arr_ingest.month_end.bookings import Booking, total
from arr_ingest.month_end.completeness import DAYS_LACKING
from arr_ingest.month_end.layout import DOT, Heading, Page, new_document
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figure_labels import BASES
from counterfoil_contracts.arr_ingest.month_end import MonthEnd
from counterfoil_contracts.i18n import Language, Text

TITLE = Text.with_context("workbook", "Commission statement")
_TERMS = Heading(Text.with_context("column", "Terms"), 36)
_COUNT = Heading(Text.with_context("column", "Bookings"), 12, figures=True)
_NO_RATE = Text.with_context("remark", "No commission rate")
_ESTIMATE = Text(
    "All amounts are estimates: each booking's first-night rate times its nights, with the dates "
    "as last reported. A later change of rate, an early departure or an extension may be missing. "
    "Cancellations and no-shows that the hotel's rules leave out are not listed."
)


def write_statement(
    path: Path,
    month: MonthEnd,
    bookings: Sequence[Booking],
    language: Language | None,
) -> list[Notice]:
    """Takes one channel's bookings."""
    channel, warnings = bookings[0].channel, list(_warnings(month, bookings))
    difference = ["price_difference"] * any(booking.price_difference for booking in bookings)
    sums = ["room_nights", "opera_revenue", "commission_due", *difference, "revenue"]
    headings = [_TERMS, HEADINGS["currency"], _COUNT, *(HEADINGS[name] for name in sums)]
    columns = [
        *("confirmation_no", "room_type", "currency", "arrival", "check_out", "rooms"),
        *(*sums[:2], "commission_rate", *sums[2:], "remarks"),
    ]
    with new_document(path, month, language) as document:
        say = document.say
        titles = (DOT.join([channel, f"{say(TITLE)} {month.first:%Y-%m}"]), say(BASES["departure"]))
        name = say(Text.with_context("sheet", "Statement"))
        page = Page(document, name, (heading.width for heading in headings))
        page.sheet.hide_gridlines(2)
        page.title(*titles, say(Text("Made on {day}", day=month.today)))
        page.paragraphs((warning.detail for warning in warnings), "warning")
        page.heading(_due(bookings))
        page.header(headings)
        _write_totals(page, bookings, sums)
        page.gap()
        page.paragraphs([_ESTIMATE, *_notes(bookings)])

        in_order = sorted(bookings, key=attrgetter("check_out", "arrival", "confirmation_no"))
        name = say(Text.with_context("sheet", "Bookings"))
        write_bookings(document, name, titles, columns, in_order)
    # For the sender only: the rules are the hotel's own business.
    return [*warnings, *(warning for warning in month.warnings if warning.code == "earlier_rules")]


def _due(bookings: Sequence[Booking]) -> Text:
    """A booking with no rate has an unknown commission, which is not the same as none."""
    reasons = {booking.reason for booking in bookings}
    if "opera_rate" in reasons and "rule_commission" not in reasons:
        return Text("The commission can't be estimated without its rate.")
    amounts = [
        f"{total(own, 'commission_due'):,} {currency}"
        for currency, own in sorted(grouped(bookings, attrgetter("currency")).items())
    ]
    if "opera_rate" in reasons:
        return Text("Estimated commission, where a rate is set: {amounts:and}", amounts=amounts)
    return Text("Estimated commission: {amounts:and}", amounts=amounts)


def _write_totals(page: Page, bookings: Sequence[Booking], sums: Sequence[str]) -> None:
    def write(label: Text, group: Sequence[Booking], style: str = "plain") -> None:
        amounts = (total(group, name) for name in sums)
        page.line(label, group[0].currency, len(group), *amounts, style=style)

    highest_first = sorted(bookings, key=lambda b: (-(b.commission_rate or Decimal()), b.reason))
    for _, own in sorted(grouped(highest_first, attrgetter("currency")).items()):
        for terms, group in grouped(own, _terms).items():
            write(terms, group)
        write(TOTAL, own, "total")


def _terms(booking: Booking) -> Text:
    if booking.reason == "rule_commission":
        return Text.with_context("remark", "Commission of {rate}", rate=booking.detail)
    if booking.reason == "rule_amount":
        return AGREED_PRICE
    return NOT_CHARGED if booking.reason in ZEROED else _NO_RATE


def _warnings(month: MonthEnd, bookings: Sequence[Booking]) -> Iterator[Notice]:
    yield from (warning for warning in month.warnings if warning.code in DAYS_LACKING)
    if count := sum(not booking.arrived for booking in bookings):
        detail = Text(
            "Bookings whose arrival is not confirmed: {count}. They are included, but may have "
            "been cancelled.",
            count=count,
        )
        yield Notice(code="not_arrived", detail=detail, count=count)
    if count := sum(b.arrived and not b.left_by(month.today) for b in bookings):
        detail = Text(
            "Bookings whose guests have not yet left: {count}. They are included as booked.",
            count=count,
        )
        yield Notice(code="not_departed", detail=detail, count=count)
    if count := sum(booking.reason == "opera_rate" for booking in bookings):
        detail = Text(
            "Bookings for which the hotel has set no commission rate: {count}. None is calculated "
            "for them.",
            count=count,
        )
        yield Notice(code="no_commission_rate", detail=detail, count=count)


def _notes(bookings: Sequence[Booking]) -> Iterator[Text]:
    if any(booking.reason == "rule_amount" for booking in bookings):
        yield Text(
            "A booking at an agreed price earns no commission. Its net is that price, and its "
            "difference from the gross is not owed."
        )
    if any(booking.reason in ZEROED for booking in bookings):
        yield Text("A room that was not charged has no room nights, revenue or commission.")
    if any(booking.starred for booking in bookings):
        yield Text("A shared room is listed once, with the rates of all its guests.")
