"""A property's day of arrivals, as one version of it was committed."""

from datetime import date
from typing import Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.endpoints import HOTEL_DAYS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money, Ordinal, Sha256

Report = Literal["arrivals", "history_forecast"]
Outcome = Literal["sold", "zeroed", "sharer", "duplicate", "excluded"]

REASON_LABELS = {
    "repeated_id": Text.with_context("row reason", "Repeats row"),
    "status": Text.with_context("row reason", "Status"),
    "pseudo_room": Text.with_context("row reason", "Pseudo room"),
    "rate_code": Text.with_context("row reason", "Rate code not listed"),
    "shares_room": Text.with_context("row reason", "Shares with"),
    "accompanying": Text.with_context("row reason", "Accompanying guest"),
    "complimentary": Text.with_context("row reason", "Complimentary"),
    "house_use": Text.with_context("row reason", "House use"),
    "zero_rule": Text.with_context("row reason", "Zero rule"),
    "rule_amount": Text.with_context("row reason", "Agreed price"),
    "rule_commission": Text.with_context("row reason", "Less commission"),
    "opera_rate": Text.with_context("row reason", "OPERA's rate"),
}
"""Why a row has its outcome, as workbooks and pages name it."""


class Outcomes(Model):
    """How many rows had each outcome. Every row has exactly one."""

    sold: int = 0
    zeroed: int = 0
    sharer: int = 0
    duplicate: int = 0
    excluded: int = 0


class Figures(Model):
    currency: str
    rooms: int = Field(description="Sold and zeroed rooms")
    rooms_sold: int
    room_nights: int
    revenue: Money
    arr: Money | None = Field(
        description="Revenue over room nights: the booked rate of arriving rooms, not a night's ADR"
    )


class ChannelFigures(Figures):
    channel: str


class Breakdown(Model):
    totals: tuple[Figures, ...] = Field(description="One for each currency")
    channels: tuple[ChannelFigures, ...]


class Notice(Model):
    """A warning for the reader. It does not fail the job."""

    code: str
    detail: Text
    count: int = 0
    values: tuple[str, ...] = Field((), description="What it is about; at most 50")


class TieOut(Model):
    """One of OPERA's own totals for the whole file, with our count of the same thing."""

    field: Literal["CS_DISPLAY_GROUP", "SUM_ROOMS", "SUM_ADULTS"]
    stated: int | None
    counted: int


class DayKey(Model):
    property: str
    business_date: date

    def __str__(self) -> str:
        return f"{self.property} {self.business_date}"

    def key(self) -> "DayKey":
        return DayKey(property=self.property, business_date=self.business_date)


class DaySummary(Breakdown, DayKey):
    """The part of a day that depends only on the export and the rule set."""

    record_count: int
    outcomes: Outcomes
    opera: Breakdown = Field(description="The same rooms at OPERA's own rates")
    provisional: bool = Field(description="Some guests had not arrived when the file was made")
    warnings: tuple[Notice, ...]
    tie_out: tuple[TieOut, ...]
    source_sha256: Sha256
    rule_set_sha256: Sha256
    processor_version: str


class Day(DaySummary):
    daily_version_id: int
    version_no: int
    current: bool
    job_id: UUID
    committed_at: AwareDatetime
    report: File | None = Field(description="The workbook, once artifact-store has committed it")
    origin: Origin = Field(description="What a file that is made from these figures must carry")


class GetDay(Query[Day]):
    endpoint = HOTEL_DAYS.get("/days/{property}/{business_date}")
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    property: Property
    business_date: date
    version_no: Ordinal | None = None


class DayEvent(DayKey, PublicEvent):
    role = "revenue:{property}"

    def run_context(self) -> dict[str, Any]:
        return {"property": self.property}


class DayCommitted(DayEvent):
    """A day has a new version."""

    event_type = "day.committed"
    public_fields = (
        "property",
        "business_date",
        "daily_version_id",
        "version_no",
        "current",
        "job_id",
    )

    daily_version_id: int
    version_no: int
    current: bool
    job_id: UUID

    def starts_tasks(self) -> bool:
        return self.current


class DayRestored(DayEvent):
    """An earlier version was made current again."""

    event_type = "day.restored"
    public_fields = ("property", "business_date", "daily_version_id", "version_no")

    daily_version_id: int
    version_no: int


class DayErased(DayEvent):
    """A day was erased. Listeners must blank whatever they made from its receipts."""

    event_type = "day.erased"
    public_fields = ("property", "business_date")

    receipt_ids: tuple[str, ...]


class DayWasErased(Refusal):
    status, code = 410, "day_erased"
