"""A job as its ledger holds it, and the tasks that advance it."""

from datetime import date
from uuid import UUID

import sqlalchemy as sa
from pydantic import AwareDatetime

from arr_ingest.tables import jobs, sources
from counterfoil_contracts.arr_ingest.days import DayKey, Notice, Report
from counterfoil_contracts.arr_ingest.jobs import JobError, JobStatus, Trigger
from counterfoil_contracts.arr_ingest.versions import SourceErased
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.metrics import OutcomeCounter
from counterfoil_runtime.work import Task, Work

JOBS = sa.select(
    jobs,
    sources.c.sha256.label("source_sha256"),
    sources.c.size.label("source_size"),
    sources.c.key.label("source_key"),
    sources.c.redacted,
).join_from(jobs, sources)
SOURCE_ERASED = Text("The file was erased with one of its days. Send it again.")
_ENDED = OutcomeCounter("counterfoil.jobs", "Ingest jobs that have ended", ("completed", "failed"))


class ProcessJob(Task):
    job_id: UUID


class PublishWorkbooks(Task):
    job_id: UUID


class RedactSource(Task):
    source_id: UUID


class ImportWaitingFiles(Task):
    property: str


class RedactedCopy(Model):
    """What is stored of a file once some of its days have been erased."""

    size: int
    sha256: str
    days: frozenset[DayKey]


class JobRow(Model):
    id: UUID
    decision_no: int
    precedence: int
    repeatable: bool
    source_id: UUID
    source_sha256: str
    source_size: int
    source_key: str | None
    redacted: RedactedCopy | None
    property: str | None
    business_date: date | None
    as_of: date | None
    dates: tuple[date, ...] | None
    report: Report | None
    rule_sets: dict[str, str]
    processor_version: str
    trigger: Trigger
    file_name: str | None
    sender_ids: tuple[UUID, ...]
    status: JobStatus
    properties: tuple[str, ...]
    days_in_file: tuple[DayKey, ...]
    notices: tuple[Notice, ...]
    error: JobError | None
    exception_report: File | None
    accepted_at: AwareDatetime
    trace_id: str | None

    def may_be_attempted(self) -> bool:
        """Only a job that was cut short: a bad file or rule would fail in the same way again."""
        if self.error:
            return self.error.code in ("attempts_exhausted", "grant_expired", "source_erased")
        return self.status in ("accepted", "processing")

    def may_be_retried(self) -> bool:
        return self.status == "failed" and self.may_be_attempted()

    def asks_for(self, day: DayKey) -> bool:
        of_property = self.property in (None, day.property)
        among_dates = self.dates is None or day.business_date in self.dates
        return of_property and among_dates and self.business_date in (None, day.business_date)

    def redacted_days(self) -> frozenset[DayKey]:
        return self.redacted.days if self.redacted else frozenset()

    def kept_source(self) -> Blob:
        """The file, without its erased days."""
        if self.source_key is None:
            raise SourceErased(SOURCE_ERASED)
        if self.redacted:
            return Blob(key=self.source_key, size=self.redacted.size, sha256=self.redacted.sha256)
        return Blob(key=self.source_key, size=self.source_size, sha256=self.source_sha256)

    def whole_source(self) -> Blob:
        """The original bytes, which an outside agent checks against their hash."""
        if self.redacted:
            raise SourceErased(Text("A day of the file was erased, so an agent can't process it."))
        return self.kept_source()


async def get(db: Db, job_id: UUID) -> JobRow:
    return await db.one(JobRow, JOBS.where(jobs.c.id == job_id))


async def lock(db: Db, job_id: UUID) -> JobRow:
    return await db.one(
        JobRow, JOBS.where(jobs.c.id == job_id).with_for_update(key_share=True, of=jobs)
    )


async def change(work: Work, job_id: UUID, **values: object) -> None:
    await work.db.execute(jobs.update().where(jobs.c.id == job_id).values(values))
    work.count(_ENDED, str(values.get("status")))
    work.wake(job_id)


async def queue(work: Work, job_id: UUID) -> None:
    await change(work, job_id, status="accepted", error=None)
    work.start(ProcessJob(job_id=job_id))
