"""Accepts an uploaded export, or tries a failed job again."""

from uuid import UUID

from arr_ingest import access, attempts, job_rows, sources
from arr_ingest.agent import grants
from arr_ingest.intake import JobRequest, open_job
from arr_ingest.job_rows import JobRow
from arr_ingest.jobs import visible_job
from arr_ingest.processor.child_process import SurveyedExport
from arr_ingest.state import IngestState
from counterfoil_contracts.arr_ingest.jobs import (
    Accepted,
    AcceptExport,
    ExportOptions,
    JobSettled,
    ResubmitJob,
    RetryJob,
)
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(AcceptExport)
async def accept_export(command: AcceptExport, work: Work[IngestState]) -> Accepted:
    access.require_sender(work.actor, filter(None, [command.property]))
    blob = await work.objects.adopt(command.source, str(new_id()))
    work.delete_on_rollback(blob)
    survey = await grants.only_day(work, blob, command) if command.grant else None

    source_id = await sources.register(work, blob)
    job, new = await _open(work, source_id, command.file_name, command)
    runs = new or job.may_be_retried()
    await sources.keep_one_copy(work, job, blob, needed=runs)
    if runs:
        return await _attempt(work, job.id, command.grant, survey)
    return Accepted(job_id=job.id)


@feature.handles(ResubmitJob)
async def resubmit_job(command: ResubmitJob, work: Work[IngestState]) -> Accepted:
    failed = await visible_job(work, command.job_id)
    if failed.status != "failed":
        raise JobSettled(Text("Only a failed job's file can be tried again."))
    # A sender may fetch the whole file as an agent, and it may hold other hotels' guests.
    if work.actor.id not in failed.sender_ids and not all(
        access.may_read(work.actor, day.property) for day in failed.days_in_file
    ):
        raise Forbidden(Text("The file also holds another hotel's rows. Ask whoever sent it."))
    access.require_sender(work.actor, filter(None, [command.property]))
    failed.kept_source()
    job, new = await _open(work, failed.source_id, failed.file_name, command)
    if new or job.may_be_retried():
        await job_rows.queue(work, job.id)
    return Accepted(job_id=job.id)


async def _open(
    work: Work, source_id: UUID, file_name: str | None, options: ExportOptions
) -> tuple[JobRow, bool]:
    sent = {name: getattr(options, name) for name in ExportOptions.model_fields}
    request = JobRequest(source_id, "upload", file_name, **sent)
    job_id, new = await open_job(work, request, overrides=options.business_date is not None)
    return await job_rows.lock(work.db, job_id), new


@feature.handles(RetryJob)
async def retry_job(command: RetryJob, work: Work[IngestState]) -> Accepted:
    job = await visible_job(work, command.job_id)
    survey = await grants.only_day(work, job.whole_source(), job) if command.grant else None

    job = await job_rows.lock(work.db, job.id)
    with_an_agent = await grants.current(work.db, job.id)
    if not with_an_agent and not job.may_be_retried():
        raise JobSettled(
            Text(
                "Only a job that was cut short, or that waits for an agent, takes another "
                "attempt. After a bad row, mend the file or the rules and send it again."
            )
        )
    job.kept_source()
    await attempts.end(work, job.id, "interrupted", Text("A later attempt took its place."))
    return await _attempt(work, job.id, command.grant, survey)


async def _attempt(
    work: Work[IngestState], job_id: UUID, grant: Minted | None, survey: SurveyedExport | None
) -> Accepted:
    if grant and survey:
        await grants.issue(work, job_id, grant, survey)
        return Accepted(job_id=job_id, grant_id=grant.id)
    await job_rows.queue(work, job_id)
    return Accepted(job_id=job_id)
