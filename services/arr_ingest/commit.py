"""Ends an attempt in one transaction: all of a file's content is committed, or none of it is."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from arr_ingest import attempts, job_rows
from arr_ingest.job_rows import JobRow, PublishWorkbooks, RedactSource
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.reports.interface import Prepared, ReportType
from arr_ingest.tables import erasures, unpublished
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobError, JobFailed
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.work import Work

# The fault is not in the file, so sending it again later may have another outcome.
_NOT_REPEATABLE = ("day_erased", "property_not_stated", "no_profile", "as_of_in_future")


async def lock_days(db: Db) -> None:
    """Serialises commits, restores and erasures. Take it before any other lock."""
    await db.lock("days")


def properties_of(job: JobRow, prepared: Prepared[Any]) -> list[str]:
    return [job.property] if job.property else sorted({d.property for d in prepared.days_in_file})


async def upload_workbooks(workspace: JobWorkspace, prepared: Prepared[Any]) -> dict[Path, Blob]:
    paths = filter(None, [prepared.exceptions, *prepared.workbooks])
    return {path: await workspace.put(path) for path in paths}


async def finish_attempt(
    work: Work,
    job: JobRow,
    report: ReportType[Any] | None,
    prepared: Prepared[Any],
    workbooks: Mapping[Path, Blob],
) -> None:
    """Call it after `lock_days`. The job itself ends later, in `PublishWorkbooks`."""
    properties, in_file = properties_of(job, prepared), prepared.days_in_file
    await job_rows.change(work, job.id, properties=properties, days_in_file=in_file)
    error = prepared.error
    if report and not error:
        error = await report.store(work, job, prepared.content, workbooks)
    if error:
        await attempts.end(work, job.id, "failed", Text.verbatim(error.code))
        repeatable = job.repeatable and error.code not in _NOT_REPEATABLE
        await job_rows.change(work, job.id, error=error, repeatable=repeatable)
    else:
        await attempts.end(work, job.id, "committed")
        await job_rows.change(work, job.id, status="committed")
    # The exceptions may list the rows of a day that was erased meanwhile.
    if prepared.exceptions and not await erased_since(work.db, job, in_file):
        await queue_workbook(work, job, workbooks[prepared.exceptions], None)
    waiting = await work.db.values(sa.select(unpublished.c.key).filter_by(job_id=job.id))
    if unused := {workbook.key for workbook in workbooks.values()} - set(waiting):
        work.start(DeleteObjects(keys=tuple(unused)))
    work.start(PublishWorkbooks(job_id=job.id))


async def fail_job(work: Work, job: JobRow, error: JobError) -> None:
    await job_rows.change(work, job.id, status="failed", error=error)
    work.start(RedactSource(source_id=job.source_id))
    work.publish(
        JobFailed(
            job_id=job.id,
            file_name=job.file_name,
            error=error,
            properties=job.properties,
            sender_ids=job.sender_ids,
        )
    )


async def erased_since(db: Db, job: JobRow, days: Collection[DayKey]) -> bool:
    """Whether any of these days of the job's report was erased after the job was accepted."""
    keys = [(day.property, day.business_date) for day in days]
    later = sa.exists().where(
        erasures.c.report == job.report,
        sa.tuple_(erasures.c.property, erasures.c.business_date).in_(keys),
        erasures.c.decision_no > job.decision_no,
    )
    return bool(await db.value(sa.select(later)))


async def queue_workbook(work: Work, job: JobRow, workbook: Blob, version_id: int | None) -> None:
    row = unpublished.insert().values(job_id=job.id, version_id=version_id, written_at=work.now)
    await work.db.execute(row.values(dict(workbook)))
