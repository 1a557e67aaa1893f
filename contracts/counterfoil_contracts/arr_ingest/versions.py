"""A day's versions: listing, comparing, restoring, processing again, and erasing."""

from datetime import date
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_ACCOUNT, ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import (
    DayEvent,
    DayKey,
    DaySummary,
    Figures,
    Outcome,
    Report,
)
from counterfoil_contracts.arr_ingest.facts import Reason
from counterfoil_contracts.arr_ingest.jobs import Accepted, JobError
from counterfoil_contracts.arr_ingest.rule_sets import Property, RuleSetName, RuleWarning
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.endpoints import HOTEL_DAYS
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money, Ordinal, Page, Paging, Sha256, Wait

MAX_ROW_CHANGES = 200


class OfDay(Model):
    property: Property
    business_date: date


class DayVersion(DayKey):
    daily_version_id: int
    version_no: int
    current: bool
    job_id: UUID
    committed_at: AwareDatetime
    record_count: int
    totals: tuple[Figures, ...]
    provisional: bool
    source_sha256: Sha256
    rule_set_sha256: Sha256
    rules: RuleSetName
    report: File | None


class ListVersions(OfDay, Query[Page[DayVersion]]):
    endpoint = HOTEL_DAYS.get("/days/{property}/{business_date}/versions")
    access = Access(role=ANY_REVENUE)

    paging: Paging = Paging()


class RestoreVersion(OfDay, Command[DayVersion]):
    """Makes a version the current one. A job that was accepted earlier does not replace it."""

    endpoint = HOTEL_DAYS.post("/days/{property}/{business_date}/versions/{version_no}/restore")
    access = Access(role=ANY_REVENUE, agents=False)

    version_no: Ordinal


class ReprocessDay(OfDay, Command[Accepted]):
    """Starts a job that processes this day of a version's source under the current rules."""

    access = Access(role=ANY_REVENUE)

    version_no: Ordinal | None = None


class FiguresChange(Model):
    channel: str | None = Field(description="Null for the total")
    currency: str
    before: Figures | None
    after: Figures | None


class RowState(Model):
    outcome: Outcome
    channel: str | None
    rooms: int
    nights: int
    currency: str
    price: Money | None
    room_nights: int
    revenue: Money
    opera_revenue: Money
    reason: Reason
    detail: str
    room_type: str
    rate_code: str
    market_code: str | None = None
    room_no: str
    status: str
    departure: date
    adults: int
    origin: str
    companies: tuple[str, ...]
    share_amount: Money


class RowChange(Model):
    reservation_id: str
    confirmation_no: str
    before: RowState | None
    after: RowState | None
    fields: tuple[str, ...] = Field(
        (), description="Those that differ, if both have the row. No guest's name is shown."
    )


class Comparison(Model):
    """The figures and rows that differ between two versions of a day."""

    figures: tuple[FiguresChange, ...]
    rows: tuple[RowChange, ...] = Field(
        description=f"At most {MAX_ROW_CHANGES}, those that change a figure first"
    )
    row_count: int


class CompareVersions(OfDay, Query[Comparison]):
    endpoint = HOTEL_DAYS.get("/days/{property}/{business_date}/comparison")
    access = Access(role=ANY_REVENUE)

    before: Ordinal
    after: Ordinal | None = Field(None, description="The current version, unless given")


class Trial(Model):
    """What a rule set would make of a day's current source. Nothing is stored."""

    rule_set_sha256: Sha256
    against_version_no: int
    error: JobError | None = Field(None, description="Why a job would fail")
    day: DaySummary | None = None
    changes: Comparison | None = None
    warnings: tuple[RuleWarning, ...] = Field((), description="About the rules themselves")


class TryRuleSet(OfDay, Query[Trial]):
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 180

    text: str


class Erasure(DayKey):
    """A snapshot's `business_date` is its `as_of`."""

    id: UUID
    report: Report = "arrivals"
    requested_by: UUID
    requested_at: AwareDatetime
    withdrawn_at: AwareDatetime | None = Field(
        description="When the day's rows had left the stored exports, and its files were withdrawn"
    )


class EraseDay(OfDay, Command[Erasure]):
    access = Access(role=ANY_REVENUE, agents=False)
    deadline_seconds = 60


class EraseSnapshot(Command[Erasure]):
    access = Access(role=ANY_REVENUE, agents=False)
    deadline_seconds = 60

    property: Property
    as_of: date
    version_no: Ordinal | None = None
    """All versions, unless one is given."""


class GetErasure(Query[Erasure]):
    access = ANY_ACCOUNT

    erasure_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait


class ErasureCompleted(DayEvent):
    """An erased day or snapshot has left the stored exports, and its files are withdrawn."""

    event_type = "erasure.completed"
    public_fields = ("property", "business_date", "report", "erasure_id")

    erasure_id: UUID
    report: Report = "arrivals"


class SourceErased(Refusal):
    status, code = 409, "source_erased"
