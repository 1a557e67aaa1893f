"""Row-level facts: what became of each reservation, and why."""

from datetime import date
from typing import Literal

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.endpoints import HOTEL_DAYS
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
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


class NightlyRate(Model):
    """Consecutive nights on which the same guests are in a shared room."""

    first_night: date
    nights: int
    opera_rate: Money = Field(description="The sum of those guests' rates")
    price: Money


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
    market_code: str | None = Field(
        None, description="Null if the day was last processed before market codes were read"
    )
    origin: str
    companies: tuple[str, ...]
    rooms: int = Field(description="NO_OF_ROOMS. For a shared room, the highest among its guests")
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
    opera_rate: Money | None = Field(description="The first night's rate, with the sharers'")
    price: Money | None = Field(description="The first night's price under the rules")
    room_nights: int
    revenue: Money
    opera_revenue: Money
    nightly_rates: tuple[NightlyRate, ...] = Field(
        (),
        description="Every night of a shared room whose guests leave on different days. "
        "Otherwise empty, and each of the row's nights earns the same.",
    )


class Reservation(RowFact):
    property: str
    version_no: int
    guest_name: str
    counts_on: date | None = Field(
        None, description="If periods leave this row out: the day on which they count its booking"
    )
    origin_receipt: Origin = Field(description="What a file that holds this row must carry")


class FindReservations(Query[Page[Reservation]]):
    """Rows of current versions, or of one `version_no` of a day, that meet everything given."""

    endpoint = HOTEL_DAYS.get("/reservations", aliases={"outcomes": "outcome"})
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    number: str | None = Field(None, description="A confirmation number or a RESV_NAME_ID")
    property: Property | None = None
    business_date: date | None = None
    version_no: Ordinal | None = None
    outcomes: tuple[Outcome, ...] = ()
    paging: Paging = Paging()
