from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from arr_ingest.month_end.bookings import Booking, tie_out
from counterfoil_contracts.arr_ingest.figures import FigureRow
from counterfoil_contracts.arr_ingest.month_end import BookingsDiffer

SUMS = {"rooms": 1, "room_nights": 2, "opera_revenue": Decimal(200), "revenue": Decimal(170)}
BOOKING = Booking(
    channel="Ctrip",
    currency="CNY",
    confirmation_no="1",
    guest_name="Guest",
    starred=False,
    status="CKIN",
    arrival=date(2026, 3, 1),
    check_out=date(2026, 3, 3),
    room_type="KNG",
    rate_code="BAR",
    companies=(),
    reason="rule_commission",
    detail="15%",
    **SUMS,
)
FIGURES = [FigureRow(channel="Ctrip", currency="CNY", commission=30, **SUMS)]


@pytest.mark.parametrize(
    "bookings",
    [
        [],
        [BOOKING, BOOKING],
        [replace(BOOKING, revenue=Decimal("170.01"))],
        [BOOKING, replace(BOOKING, channel="Direct")],
    ],
    ids=["one lost", "one twice", "a cent", "another channel"],
)
def test_bookings_that_differ_from_the_figures_are_refused(bookings):
    tie_out([BOOKING], FIGURES)
    with pytest.raises(BookingsDiffer):
        tie_out(bookings, FIGURES)
