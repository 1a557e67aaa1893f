"""Arrivals as a report type."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from uuid import UUID

import sqlalchemy as sa

from arr_ingest.days import VERSIONS, VersionRow
from arr_ingest.job_rows import JobRow
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.processor.child_process import PreparedJob
from arr_ingest.processor.export import ARRIVALS
from arr_ingest.processor.notices import notice
from arr_ingest.processor.workbook import workbook_name
from arr_ingest.reports.arrivals import precedence, processing, redaction, storage
from arr_ingest.reports.interface import JobResults, Prepared, ReportType, WorkbookLabel
from arr_ingest.tables import days, versions
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobDay, JobError
from counterfoil_contracts.values import Blob
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

_JOB_DAYS = (
    sa.select(
        *versions.c["job_id", "property", "business_date", "version_no", "report"],
        versions.c.id.label("daily_version_id"),
        versions.c.summary["record_count"].label("record_count"),
        days.c.current_version_id.is_not(None).label("current"),
    )
    .outerjoin_from(versions, days)
    .order_by(versions.c.property, versions.c.business_date)
)


class Arrivals(ReportType[PreparedJob]):
    name = "arrivals"
    layout = ARRIVALS
    names_its_property = True
    uses_rules = True
    versions = versions

    async def prepare(self, job: JobRow, workspace: JobWorkspace) -> Prepared[PreparedJob]:
        rules = await processing.pinned_rules(workspace.context.reads, job)
        skipped = await precedence.known_days_to_skip(workspace.context.reads, job)
        processed = await processing.process(
            workspace, job, rules, wanted=job, dates=job.dates, skipped=skipped
        )
        return processing.as_prepared(processed)

    async def store(
        self, work: Work, job: JobRow, content: PreparedJob, workbooks: Mapping[Path, Blob]
    ) -> JobError | None:
        return await storage.store_days(work, job, content, workbooks)

    async def label_workbook(self, db: Db, version_id: int) -> WorkbookLabel | None:
        version = await db.first(VersionRow, VERSIONS.where(versions.c.id == version_id))
        if version is None:
            return None
        name, origin = workbook_name(version.business_date), version.origin(names=True)
        download_name = f"{version.property}-{version.business_date.year}-{name}"
        return WorkbookLabel(name, download_name, (origin,), origin.roles)

    async def results(self, db: Db, jobs: Sequence[JobRow]) -> Mapping[UUID, JobResults]:
        of_the_jobs = _JOB_DAYS.where(versions.c.job_id.in_(job.id for job in jobs))
        made: dict[UUID, list[JobDay]] = {job.id: [] for job in jobs}
        for row in await db.execute(of_the_jobs):
            made[row.job_id].append(JobDay(**row._asdict()))
        erased = set(await precedence.erased_days(db))
        return {job.id: _results(job, made[job.id], erased) for job in jobs}

    async def redact(self, lease: Lease, source_id: UUID) -> None:
        await redaction.remove_erased_days(lease, source_id)


def _results(job: JobRow, made: list[JobDay], erased: set[DayKey]) -> JobResults:
    """Its notices name the days that were erased or replaced since the job ended."""
    ended = job.status in ("committed", "completed")
    since = {
        "day_erased": [
            str(d) for d in job.days_in_file if ended and d in erased and job.asks_for(d)
        ],
        "not_current": [f"{day.key()} v{day.version_no}" for day in made if not day.current],
    }
    notices = [notice(code, sorted(found)) for code, found in since.items() if found]
    if job.as_of not in (None, job.business_date):
        notices.append(notice("as_of_ignored", []))
    return JobResults(days=made, notices=notices)
