"""Snapshots: a hotel's History and Forecast, as its books stood on one day."""

from datetime import date
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import NightMetric
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.endpoints import HOTEL_SNAPSHOTS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.values import Money, Ordinal, Page, Paging

MAX_NIGHTS = 2000
MAIN_METRICS: tuple[NightMetric, ...] = (
    "rooms_occupied", "rooms_available", "occupancy", "room_revenue", "adr", "revpar",
)  # fmt: skip
BLOCKS = {
    "history": Text.with_context("snapshot", "History"),
    "forecast": Text.with_context("snapshot", "On the books"),
}


class Night(Model):
    """OPERA's figures as they are: revenue is not rounded, and what it left empty is null."""

    night: date
    history: bool = Field(description="Otherwise it is on the books")
    rooms_occupied: int
    rooms_available: int
    room_revenue: Money
    arrivals: int | None
    departures: int | None
    complimentary_rooms: int | None
    house_use_rooms: int | None
    no_show_rooms: int | None = Field(description="Null in a forecast")
    individual_rooms: int | None
    individual_revenue: Money | None
    group_rooms: int | None
    group_revenue: Money | None


class Ratios(Model):
    """A ratio over zero is null."""

    occupancy: Money | None = Field(description="A percentage")
    adr: Money | None
    revpar: Money | None


class NightFigures(Ratios, Night):
    pass


class NightTotals(Ratios):
    """The sums of some nights, and the ratios of those sums."""

    nights: int
    rooms_occupied: int
    rooms_available: int
    room_revenue: Money


class Snapshot(Model):
    """One version. Each file with the same `as_of` adds another."""

    snapshot_id: int
    property: str
    as_of: date
    version_no: int
    current: bool = Field(description="False if other versions have replaced all of its nights")
    first_night: date
    last_night: date
    warnings: tuple[Notice, ...]
    job_id: UUID
    committed_at: AwareDatetime
    report: File | None = Field(description="Null until it is committed, or if you can't read it")

    def __str__(self) -> str:
        return f"{self.property} {self.as_of}"


class SnapshotFigures(Snapshot):
    currency: str
    history: NightTotals
    forecast: NightTotals
    total: NightTotals
    nights: tuple[NightFigures, ...]


class ListSnapshots(Query[Page[Snapshot]]):
    """A hotel's snapshots with all their versions, the latest `as_of` first."""

    endpoint = HOTEL_SNAPSHOTS.get("/snapshots/{property}")
    access = Access(role=ANY_REVENUE)

    property: Property
    as_of: date | None = None
    paging: Paging = Paging()


class GetSnapshot(Query[SnapshotFigures]):
    """What one file said. For the figures that count, from all snapshots, use `/figures`."""

    endpoint = HOTEL_SNAPSHOTS.get("/snapshots/{property}/{as_of}")
    access = Access(role=ANY_REVENUE)

    property: Property
    as_of: date
    version_no: Ordinal | None = Field(None, description="Else the one accepted or restored last")


class RestoreSnapshot(Command[Snapshot]):
    """Makes a version win over the others of its `as_of`, as if its file were accepted now."""

    endpoint = HOTEL_SNAPSHOTS.post("/snapshots/{property}/{as_of}/versions/{version_no}/restore")
    access = Access(role=ANY_REVENUE, agents=False)

    property: Property
    as_of: date
    version_no: Ordinal


class SnapshotEvent(PublicEvent):
    role = "revenue:{property}"

    property: str
    as_of: date

    def run_context(self) -> dict[str, Any]:
        return {"property": self.property}


class SnapshotCommitted(SnapshotEvent):
    """A job has committed a History and Forecast."""

    event_type = "snapshot.committed"
    public_fields = ("property", "as_of", "snapshot_id", "version_no", "current", "job_id")

    snapshot_id: int
    version_no: int
    current: bool
    job_id: UUID

    def starts_tasks(self) -> bool:
        return self.current


class SnapshotRestored(SnapshotEvent):
    """An earlier version of a snapshot counts again."""

    event_type = "snapshot.restored"
    public_fields = ("property", "as_of", "snapshot_id", "version_no")

    snapshot_id: int
    version_no: int


class SnapshotErased(SnapshotEvent):
    """Versions of a snapshot were erased. Listeners must blank what they made from its receipts."""

    event_type = "snapshot.erased"
    public_fields = ("property", "as_of", "version_nos")

    version_nos: tuple[int, ...]
    receipt_ids: tuple[str, ...]
