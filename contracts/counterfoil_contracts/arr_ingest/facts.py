"""Row-level facts: what became of each reservation, and why."""

from datetime import date
from typing import Literal

from pydantic import Field

from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.messages import Model, Query
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money, Ordinal, Page, Paging

Reason = Literal[
    "repeated_id",
    "status",
    "pseudo_room",
    "rate_code",
    "shares_room",
    "accompanying",
    "complimentary",
    "house_use",
    "zero_rule",
    "rule_amount",
    "rule_commission",
    "opera_rate",
]


class RowFact(Model):
    """One row of an export, without the guest's name."""

    row_no: int = Field(description="Its place among the file's rows, from 1")
    reservation_id: str
    confirmation_no: str
    status: str
    arrival: date
    departure: date
    nights: int
    room_no: str
    room_type: str
    rate_code: str
    origin: str
    companies: tuple[str, ...]
    rooms: int
    adults: int
    currency: str
    share_amount: Money = Field(description="The row's own nightly rate in the file")
    outcome: Outcome
    reason: Reason
    detail: str = Field(
        description="What the reason refers to: a status, a code, a commission, the row that it "
        "repeats, or the confirmation number that holds the room"
    )
    channel: str | None
    opera_rate: Money | None = Field(description="The room's nightly rate, its sharers' included")
    price: Money | None = Field(description="The nightly price under the rules")
    room_nights: int
    revenue: Money
    opera_revenue: Money


class Reservation(RowFact):
    property: str
    version_no: int
    guest_name: str
    origin_receipt: Origin = Field(description="What a file that holds this row must carry")


class FindReservations(Query[Page[Reservation]]):
    """Rows of current versions, or of one `version_no` of a day, that meet everything given."""

    senders = (GATEWAY, ORCHESTRATOR)

    number: str | None = Field(None, description="A confirmation number or a RESV_NAME_ID")
    property: Property | None = None
    business_date: date | None = None
    version_no: Ordinal | None = None
    outcomes: tuple[Outcome, ...] = ()
    paging: Paging = Paging()
