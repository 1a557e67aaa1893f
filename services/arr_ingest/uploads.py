"""Accepts an uploaded export, or opens another attempt at a job."""

from uuid import UUID

from arr_ingest import access, attempts, job_rows, sources
from arr_ingest.agent import grants
from arr_ingest.intake import JobRequest, open_job
from arr_ingest.jobs import visible_job
from arr_ingest.processor.child_process import SurveyedExport
from arr_ingest.state import IngestState
from counterfoil_contracts.arr_ingest.jobs import Accepted, AcceptExport, JobSettled, RetryJob
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.i18n import Text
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
    request = JobRequest(
        source_id,
        "upload",
        command.file_name,
        command.property,
        command.business_date,
        command.as_of,
    )
    job_id, new = await open_job(work, request, overrides=command.business_date is not None)
    job = await job_rows.lock(work.db, job_id)
    runs = new or job.may_be_retried()
    await sources.keep_one_copy(work, job, blob, needed=runs)
    if runs:
        return await _attempt(work, job_id, command.grant, survey)
    return Accepted(job_id=job_id)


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
