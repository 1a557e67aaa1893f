"""Jobs, each of which turns one export into committed days or a snapshot."""

from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_ACCOUNT, ANY_REVENUE, Access
from counterfoil_contracts.actors import Actor, revenue_role
from counterfoil_contracts.arr_ingest.agents import ProgramInput
from counterfoil_contracts.arr_ingest.days import DayKey, Notice, Report
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.arr_ingest.snapshots import Snapshot
from counterfoil_contracts.artifact_store import File, FileName
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.endpoints import HOTEL_JOBS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Incidental, Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Blob, Page, Paging, Sha256, Wait

MAX_EXPORT_BYTES = 256 * 1024 * 1024
MAX_EXPORT_ROWS = 50_000

JobStatus = Literal["accepted", "processing", "committed", "completed", "failed"]
Trigger = Literal["upload", "reprocess", "drop_folder", "s3_event", "s3_scan"]
Executor = Literal["service", "agent"]


class JobError(Model):
    code: str
    detail: Text


class JobDay(DayKey):
    daily_version_id: int
    version_no: int
    record_count: int
    current: bool
    report: File | None = Field(description="Null until it is committed, or if you can't read it")


class Attempt(Model):
    """Each step is recorded before its work begins, and happens at most once."""

    attempt_no: int
    executor: Executor
    opened_at: AwareDatetime
    fetch_started_at: AwareDatetime | None
    process_started_at: AwareDatetime | None
    ended_at: AwareDatetime | None
    outcome: Literal["committed", "failed", "interrupted", "expired"] | None
    error: Text | None


class Job(Model):
    job_id: UUID
    status: JobStatus = Field(description="`committed`: the facts are in, the workbook is pending")
    error: JobError | None
    report: Report | None = Field(None, description="Null until its file is recognised")
    property: str | None = Field(None, description="As it was sent, or as its folder gave it")
    business_date: date | None = Field(None, description="As it was sent")
    as_of: date | None = Field(None, description="As it was sent")
    properties: tuple[str, ...] = Field((), description="Its hotels, once the file is read")
    days: tuple[JobDay, ...] = Field(description="What it made of arrivals")
    snapshot: Snapshot | None = Field(None, description="What it made of a History and Forecast")
    exception_report: File | None = Field(description="A failed job's workbook of bad rows")
    notices: tuple[Notice, ...]
    attempts: tuple[Attempt, ...]
    trigger: Trigger
    file_name: str | None
    source_sha256: Sha256
    accepted_at: AwareDatetime
    trace_id: str | None
    program_input: ProgramInput | None = Field(None, description="While it waits for an agent")


class Accepted(Model):
    job_id: UUID
    grant_id: UUID | None = None


class ExportOptions(Model):
    """What may be sent beside a file."""

    property: Property | None = None
    business_date: date | None = None
    as_of: date | None = None


class AcceptExport(ExportOptions, Command[Accepted]):
    """The same file, property, date, rules and processor give the same job."""

    access = Access(role=("upload", ANY_REVENUE))
    deadline_seconds = 120

    source: Blob
    file_name: FileName | None = None
    grant: Annotated[Minted | None, Incidental] = None
    """If there is a grant, an outside agent processes the job."""


class ResubmitJob(ExportOptions, Command[Accepted]):
    """Takes a failed job's stored file as if it were uploaded now, with these options."""

    endpoint = HOTEL_JOBS.post("/jobs/{job_id}/resubmit", optional_body=True)
    access = Access(role=("upload", ANY_REVENUE))

    job_id: UUID


class RetryJob(Command[Accepted]):
    """Opens a new attempt at a job that was cut short, or that waits for an agent."""

    access = Access(role=("upload", ANY_REVENUE))
    deadline_seconds = 120

    job_id: UUID
    grant: Annotated[Minted | None, Incidental] = None


class GetJob(Query[Job]):
    endpoint = HOTEL_JOBS.get("/jobs/{job_id}")
    access = ANY_ACCOUNT

    job_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait


class ListJobs(Query[Page[Job]]):
    endpoint = HOTEL_JOBS.get("/jobs")
    access = Access(role=("upload", ANY_REVENUE))

    status: JobStatus | None = None
    paging: Paging = Paging()


class JobAccepted(PublicEvent):
    """A new job was opened. Sending the same file again, or retrying the job, opens none."""

    event_type = "job.accepted"
    public_fields = ("job_id", "trigger")
    role = "revenue"

    job_id: UUID
    trigger: Trigger


class JobEnded(PublicEvent):
    """A job's file may have rows of several properties, and its reader needs the role of each."""

    job_id: UUID
    properties: tuple[str, ...] = Field(description="Empty if the file could not be read")

    def readable_by(self, actor: Actor) -> bool:
        return all(map(actor.holds, [revenue_role(p) for p in self.properties] or ["revenue"]))

    def run_context(self) -> dict[str, Any]:
        return {"property": next(iter(self.properties), None)}


class JobCompleted(JobEnded):
    """A job's days or snapshot, and all of its workbooks, are committed."""

    event_type = "job.completed"
    public_fields = ("job_id", "properties", "daily_version_ids")

    daily_version_ids: tuple[int, ...]


class JobFailed(JobEnded):
    """An export could not be processed, and no day has changed."""

    event_type = "job.failed"
    public_fields = ("job_id", "properties", "error.code")

    file_name: str | None = None
    error: JobError
    sender_ids: tuple[UUID, ...] = Field(description="The accounts that sent it, if any did")

    def readable_by(self, actor: Actor) -> bool:
        sent_it = actor.id in self.sender_ids and actor.holds("upload")
        return sent_it or super().readable_by(actor)


class JobSettled(Refusal):
    status, code = 409, "job_settled"
