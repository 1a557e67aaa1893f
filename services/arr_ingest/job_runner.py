"""Runs a job's attempts. A crash or an outage opens a new one; a business failure doesn't."""

from typing import Any

from arr_ingest import access, attempts, commit, job_rows
from arr_ingest.agent import grants
from arr_ingest.job_rows import JobRow, ProcessJob
from arr_ingest.job_workspace import JobWorkspace, open_workspace
from arr_ingest.reports.interface import Prepared, ReportType
from arr_ingest.reports.registry import recognise
from arr_ingest.tables import attempts as attempt_rows
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span, summary
from counterfoil_runtime.work import Superseded, Work

feature = Feature()

MAX_ATTEMPTS = 8

_SOURCE_ERASED = JobError(code="source_erased", detail=job_rows.SOURCE_ERASED)
_NOT_PERMITTED = JobError(
    code="property_forbidden",
    detail=Text("The sender's roles don't cover this file's property. Check which hotel's it is."),
)


async def _give_up(task: ProcessJob, error: str, work: Work) -> None:
    if job := await _lock_if_runnable(work, task):
        await attempts.end(work, job.id, "interrupted", Text.verbatim(error))
        detail = Text(
            "{count} attempts were cut short, the last by: {error}. "
            "When that is mended, retry the job or send the file again.",
            count=MAX_ATTEMPTS,
            error=error.rstrip("."),
        )
        await commit.fail_job(work, job, JobError(code="attempts_exhausted", detail=detail))


@feature.works(ProcessJob, tries=MAX_ATTEMPTS, at_once=4, bounded=True, on_parked=_give_up)
async def process_job(task: ProcessJob, lease: Lease) -> None:
    async with lease.step() as work:
        if (job := await _lock_if_runnable(work, task)) is None:
            return
        await attempts.end(work, job.id, "interrupted", Text("Its process ended."))
        attempt_no = await attempts.begin(work, job.id, "service", fetch_started_at=work.now)
    try:
        await _attempt(job, attempt_no, lease)
    except Superseded:
        raise
    except Exception as error:
        async with lease.step() as work:
            if await attempts.is_open(work.db, job.id, attempt_no):
                await attempts.end(work, job.id, "interrupted", Text.verbatim(summary(error)))
        raise


async def _lock_if_runnable(work: Work, task: ProcessJob) -> JobRow | None:
    """A parked task may be replayed after its job has ended, or has gone to an agent."""
    job = await job_rows.lock(work.db, task.job_id)
    return job if job.may_be_attempted() and not await grants.current(work.db, job.id) else None


async def _attempt(job: JobRow, attempt_no: int, lease: Lease) -> None:
    with open_workspace(lease) as workspace:
        report, prepared = await _prepare(job, workspace, lease)
        permitted = await _permitted(lease, job, prepared)
        workbooks = await commit.upload_workbooks(workspace, prepared) if permitted else {}
        async with lease.step(last=True) as work:
            work.delete_on_rollback(*workbooks.values())
            await commit.lock_days(work.db)
            job = await job_rows.lock(work.db, job.id)
            if not await attempts.is_open(work.db, job.id, attempt_no):
                return
            if permitted:
                await commit.finish_attempt(work, job, report, prepared, workbooks)
            else:
                await _refuse(work, job, prepared)


async def _prepare(
    job: JobRow, workspace: JobWorkspace, lease: Lease
) -> tuple[ReportType[Any] | None, Prepared[Any]]:
    if not job.source_key:
        return None, Prepared(error=_SOURCE_ERASED)
    await workspace.fetch(job.kept_source())
    report = await recognise(workspace)
    if isinstance(report, JobError):
        return None, Prepared.failure(report, workspace)
    async with lease.step() as work:
        await job_rows.change(work, job.id, report=report.name)
        await attempts.mark(work, job.id, attempt_rows.c.process_started_at)
    with span("process and validate"):
        return report, await report.prepare(job, workspace)


async def _permitted(lease: Lease, job: JobRow, prepared: Prepared[Any]) -> bool:
    """Checks the senders' current roles. An automatic trigger has no sender, and may send all."""
    senders = (await job_rows.get(lease.reads, job.id)).sender_ids
    for sender_id in senders:
        account = await lease.ask(GetAccount(account_id=sender_id))
        if access.may_send(account.relayed(), commit.properties_of(job, prepared)):
            return True
    return not senders


async def _refuse(work: Work, job: JobRow, prepared: Prepared[Any]) -> None:
    """The file may be fine, so the job is not reused when a permitted account sends it."""
    await attempts.end(work, job.id, "failed", Text.verbatim(_NOT_PERMITTED.code))
    await job_rows.change(work, job.id, repeatable=False, days_in_file=prepared.days_in_file)
    await commit.fail_job(work, job, _NOT_PERMITTED)
