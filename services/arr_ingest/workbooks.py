"""Saves a job's workbooks in artifact-store, and ends the job once they are committed there."""

from contextlib import suppress

from pydantic import AwareDatetime

from arr_ingest import commit, job_rows
from arr_ingest.job_rows import JobRow, PublishWorkbooks
from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME
from arr_ingest.reports.interface import WorkbookLabel
from arr_ingest.reports.registry import REPORTS
from arr_ingest.sources import redact
from arr_ingest.tables import sources, unpublished
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.jobs import JobCompleted
from counterfoil_contracts.arr_ingest.origins import job_receipt
from counterfoil_contracts.artifact_store import File, Origin, SaveFile, Withdrawn
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_contracts.values import Blob
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_unreferenced
from counterfoil_runtime.work import Work

feature = Feature()


class UnpublishedWorkbook(Blob):
    written_at: AwareDatetime
    version_id: int | None


async def _fail_without_workbook(task: PublishWorkbooks, error: str, work: Work) -> None:
    job = await job_rows.lock(work.db, task.job_id)
    if job.error and job.status != "failed":
        await commit.fail_job(work, job, job.error)


@feature.works(PublishWorkbooks, on_parked=_fail_without_workbook)
async def publish_workbooks(task: PublishWorkbooks, lease: Lease) -> None:
    job = await job_rows.get(lease.reads, task.job_id)
    waiting = unpublished.select().filter_by(job_id=job.id)
    for workbook in await lease.reads.all(UnpublishedWorkbook, waiting):
        file = None
        if label := await _label(lease.reads, job, workbook):
            with suppress(Withdrawn):  # its version was erased meanwhile
                file = await _save(lease, workbook, label)
        async with lease.step() as work:
            await _record(work, job, workbook, file)
    await redact(lease, job.source_id)
    async with lease.step(last=True) as work:
        job = await job_rows.lock(work.db, job.id)
        if job.status == "committed":
            await _complete(work, job)
        elif job.error and job.status != "failed":
            await commit.fail_job(work, job, job.error)


async def _complete(work: Work, job: JobRow) -> None:
    await job_rows.change(work, job.id, status="completed")
    results = await REPORTS[job.report].results(work.db, [job]) if job.report else {}
    ids = [day.daily_version_id for made in results.values() for day in made.days]
    work.publish(JobCompleted(job_id=job.id, properties=job.properties, daily_version_ids=ids))


async def _label(db: Db, job: JobRow, workbook: UnpublishedWorkbook) -> WorkbookLabel | None:
    if job.report and workbook.version_id:
        return await REPORTS[job.report].label_workbook(db, workbook.version_id)
    roles = tuple(map(revenue_role, job.properties)) or ("revenue",)
    receipt_id, label = job_receipt(job.id), Text("Job {id}", id=job.id)
    origins = tuple(
        Origin(issuer=ARR_INGEST, receipt_id=receipt_id, label=label, roles=(role,))
        for role in roles
    )
    download_name = f"{job.accepted_at:%Y-%m-%d}-{EXCEPTIONS_NAME}"
    return WorkbookLabel(EXCEPTIONS_NAME, download_name, origins, roles)


async def _save(lease: Lease, workbook: UnpublishedWorkbook, label: WorkbookLabel) -> File:
    async with lease.objects.staged(workbook) as blob:
        command = SaveFile(
            **vars(label),
            blob=blob,
            written_at=workbook.written_at,
            tool_finished_at=workbook.written_at,
        )
        return await lease.ask(command, id=lease.id_of(workbook.key))


async def _record(
    work: Work, job: JobRow, workbook: UnpublishedWorkbook, file: File | None
) -> None:
    if job.report and workbook.version_id:
        version = REPORTS[job.report].versions.update().filter_by(id=workbook.version_id)
        await work.db.execute(version.values(report=file))
    else:
        await job_rows.change(work, job.id, exception_report=file)
    await work.db.execute(unpublished.delete().where(unpublished.c.key == workbook.key))
    work.start(DeleteObjects(keys=(workbook.key,)))


@feature.repeats(every=3600)
async def delete_unreferenced_bytes(lease: Lease) -> None:
    await delete_unreferenced(lease, sources.c.key, unpublished.c.key)
