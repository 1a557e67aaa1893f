"""A row of the export, with the outcome that the rules give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import NightlyRate, Reason
from counterfoil_contracts.values import Money

ZERO = Decimal(0)

# Before arrival the status is the hotel's own guarantee code, so only these are known.
ARRIVED = ("CKIN", "DUOT", "CKOT")
NOT_COMING = ("CXL", "NOSH")
FREE: dict[str, Reason] = {"C": "complimentary", "H": "house_use"}
"""Why a room is free, by its COMP_HOUSE code."""


@dataclass(slots=True, kw_only=True)
class ReservationRecord:
    """One G_RESERVATION. The parser fills the first fields, and the rules fill the rest.

    It is a dataclass for speed, since a file may have 50,000 rows.
    """

    row_no: int
    property: str
    reservation_id: str
    confirmation_no: str
    guest_name: str
    starred: bool
    status: str
    arrival: date
    departure: date
    nights: int
    room_no: str
    room_type: str
    rate_code: str
    market_code: str | None
    """None in a row that was stored before the processor read it."""
    origin: str
    companies: tuple[str, ...]
    comp_house: str
    rooms: int
    adults: int
    currency: str
    share_amount: Money

    outcome: Outcome = "sold"
    reason: Reason = "opera_rate"
    detail: str = ""
    channel: str | None = None
    opera_rate: Money | None = None
    price: Money | None = None
    room_nights: int = 0
    revenue: Money = ZERO
    opera_revenue: Money = ZERO
    nightly_rates: tuple[NightlyRate, ...] = ()

    def set_outcome(self, outcome: Outcome, reason: Reason, detail: str = "") -> None:
        self.outcome, self.reason, self.detail = outcome, reason, detail


SOURCE_TAGS = {
    "property": "RESORT",
    "reservation_id": "RESV_NAME_ID",
    "confirmation_no": "CONFIRMATION_NO",
    "guest_name": "FULL_NAME",
    "starred": "FULL_NAME",
    "status": "SHORT_RESV_STATUS",
    "arrival": "TRUNC_BEGIN",
    "departure": "TRUNC_END",
    "nights": "TRUNC_END",
    "room_no": "ROOM_NO",
    "room_type": "ROOM_CATEGORY_LABEL",
    "rate_code": "RATE_CODE",
    "market_code": "MARKET_CODE",
    "origin": "ORIGIN_OF_BOOKING",
    "companies": "COMPANY_NAME",
    "comp_house": "COMP_HOUSE",
    "rooms": "NO_OF_ROOMS",
    "adults": "ADULTS",
    "currency": "CURRENCY_CODE",
    "share_amount": "SHARE_AMOUNT",
}
"""Each field of a record that comes from the file, with OPERA's tag for it."""


def record_of(fact: Mapping[Any, Any]) -> ReservationRecord:
    """A stored row as the parser gave it, before any rule. No rule reads the property."""
    read = {name: fact[name] for name in ("row_no", *SOURCE_TAGS) if name != "property"}
    read["companies"] = tuple(read["companies"])
    return ReservationRecord(property="", **read)
