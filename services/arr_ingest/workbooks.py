"""Saves a job's workbooks in artifact-store, and ends the job once they are committed there."""

from contextlib import suppress
from datetime import date
from uuid import UUID

import sqlalchemy as sa
from pydantic import AwareDatetime

from arr_ingest import access, commit, job_rows
from arr_ingest.job_rows import JobRow, PublishWorkbooks
from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME
from arr_ingest.processor.workbook import workbook_name
from arr_ingest.sources import redact
from arr_ingest.tables import sources, unpublished, versions
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.jobs import JobCompleted
from counterfoil_contracts.artifact_store import File, Origin, SaveFile, Withdrawn
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_contracts.values import Blob
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_unreferenced
from counterfoil_runtime.work import Work

feature = Feature()


class UnpublishedWorkbook(Blob):
    written_at: AwareDatetime
    version_id: int | None
    property: str | None
    business_date: date | None
    version_no: int | None


async def _fail_without_workbook(task: PublishWorkbooks, error: str, work: Work) -> None:
    job = await job_rows.lock(work.db, task.job_id)
    if job.error and job.status != "failed":
        await commit.fail_job(work, job, job.error)


@feature.works(PublishWorkbooks, on_parked=_fail_without_workbook)
async def publish_workbooks(task: PublishWorkbooks, lease: Lease) -> None:
    job = await job_rows.get(lease.reads, task.job_id)
    waiting = sa.select(unpublished, *versions.c["property", "business_date", "version_no"])
    waiting = waiting.outerjoin(versions).where(unpublished.c.job_id == job.id)
    for workbook in await lease.reads.all(UnpublishedWorkbook, waiting):
        file = None
        with suppress(Withdrawn):  # its day was erased meanwhile
            file = await _save(lease, job, workbook)
        async with lease.step() as work:
            await _record(work, job.id, workbook, file)
    await redact(lease, job.source_id)
    async with lease.step(last=True) as work:
        job = await job_rows.lock(work.db, job.id)
        if job.status == "committed":
            await _complete(work, job)
        elif job.error and job.status != "failed":
            await commit.fail_job(work, job, job.error)


async def _complete(work: Work, job: JobRow) -> None:
    await job_rows.change(work, job.id, status="completed")
    ids = await work.db.values(sa.select(versions.c.id).filter_by(job_id=job.id).order_by("id"))
    work.publish(JobCompleted(job_id=job.id, properties=job.properties, daily_version_ids=ids))


async def _save(lease: Lease, job: JobRow, workbook: UnpublishedWorkbook) -> File:
    if workbook.version_id and workbook.property and workbook.business_date and workbook.version_no:
        property, day = workbook.property, workbook.business_date
        name = workbook_name(day)
        download_name = f"{property}-{day.year}-{name}"
        origins = [
            access.version_origin(
                workbook.version_id, property, day, workbook.version_no, names=True
            )
        ]
    else:
        name, download_name = EXCEPTIONS_NAME, f"{job.accepted_at:%Y-%m-%d}-{EXCEPTIONS_NAME}"
        origins = [
            Origin(
                issuer=ARR_INGEST,
                receipt_id=access.job_receipt(job.id),
                label=Text("Job {id}", id=job.id),
                roles=(role,),
            )
            for role in [*map(revenue_role, job.properties)] or ["revenue"]
        ]
    async with lease.objects.staged(workbook) as blob:
        command = SaveFile(
            blob=blob,
            file_name=name,
            download_name=download_name,
            origins=tuple(origins),
            readers=tuple(role for origin in origins for role in origin.roles),
            written_at=workbook.written_at,
            tool_finished_at=workbook.written_at,
        )
        return await lease.ask(command, id=lease.id_of(workbook.key))


async def _record(
    work: Work, job_id: UUID, workbook: UnpublishedWorkbook, file: File | None
) -> None:
    if workbook.version_id:
        version = versions.update().where(versions.c.id == workbook.version_id)
        await work.db.execute(version.values(report=file))
    else:
        await job_rows.change(work, job_id, exception_report=file)
    await work.db.execute(unpublished.delete().where(unpublished.c.key == workbook.key))
    work.start(DeleteObjects(keys=(workbook.key,)))


@feature.repeats(every=3600)
async def delete_unreferenced_bytes(lease: Lease) -> None:
    await delete_unreferenced(lease, sources.c.key, unpublished.c.key)
