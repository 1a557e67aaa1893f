"""A booking as a file lists it, and the check that the bookings add up to the figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pydantic import TypeAdapter

from arr_ingest.grouping import grouped
from arr_ingest.processor.records import ARRIVED, ZERO
from counterfoil_contracts.arr_ingest.facts import Reason
from counterfoil_contracts.arr_ingest.figures import FigureRow
from counterfoil_contracts.arr_ingest.month_end import BookingsDiffer
from counterfoil_contracts.i18n import Text


@dataclass(frozen=True, slots=True)
class Booking:
    """The row that holds a room. Its figures are the part that counts in the month."""

    channel: str
    currency: str
    confirmation_no: str
    guest_name: str
    starred: bool
    status: str
    arrival: date
    check_out: date
    """Of a shared room, its last guest's."""
    room_type: str
    rate_code: str
    companies: tuple[str, ...]
    reason: Reason
    detail: str
    rooms: int
    room_nights: int
    opera_revenue: Decimal
    revenue: Decimal

    @property
    def arrived(self) -> bool:
        return self.status.upper() in ARRIVED

    def left_by(self, today: date) -> bool:
        return self.check_out < today or self.status.upper() == "CKOT"

    @property
    def commission(self) -> Decimal:
        """As the figures have it: gross less net, whatever the reason."""
        return self.opera_revenue - self.revenue

    @property
    def commission_rate(self) -> Decimal | None:
        """The rule's, as a fraction."""
        if self.reason != "rule_commission":
            return None
        return Decimal(self.detail.removesuffix("%")) / 100

    @property
    def commission_due(self) -> Decimal:
        """Nobody owes the gap between OPERA's rate and an agreed price."""
        return self.commission - self.price_difference

    @property
    def price_difference(self) -> Decimal:
        return self.commission if self.reason == "rule_amount" else ZERO


BOOKINGS = TypeAdapter(list[Booking])
ADDED = ("rooms", "room_nights", "opera_revenue", "commission", "revenue")


def total(bookings: Iterable[Booking], field: str) -> Decimal | int:
    return sum(getattr(booking, field) for booking in bookings)


def tie_out(bookings: Sequence[Booking], figures: Sequence[FigureRow]) -> None:
    """Refuses unless the bookings add up exactly to each channel's figures."""
    groups = grouped(bookings, lambda booking: (booking.channel, booking.currency))
    listed = {key: [total(group, field) for field in ADDED] for key, group in groups.items()}
    stated = {(row.channel, row.currency): [getattr(row, f) for f in ADDED] for row in figures}
    if listed != stated:
        raise BookingsDiffer(
            Text(
                "The bookings don't add up to the month's figures, so no file was made. "
                "A day may have changed meanwhile: try again."
            )
        )
