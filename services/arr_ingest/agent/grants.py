"""An agent's attempt: its grant, its program input, and its expiry."""

from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa
from pydantic import AwareDatetime

from arr_ingest import access, attempts, commit, job_rows, rule_sets
from arr_ingest.job_rows import JobRow
from arr_ingest.job_workspace import open_workspace
from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.processor.child_process import SurveyedExport
from arr_ingest.processor.notices import notice
from arr_ingest.reports.arrivals import precedence, processing, redaction
from arr_ingest.reports.arrivals.processing import DayFilter
from arr_ingest.reports.registry import recognise
from arr_ingest.state import IngestState
from arr_ingest.tables import attempts as attempt_rows
from arr_ingest.tables import grants
from counterfoil_contracts.arr_ingest.agents import (
    Attachment,
    NotForAnAgent,
    ObjectLocation,
    ProgramInput,
    ResultSubmission,
)
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Task, Work

feature = Feature()

GRANTS = sa.select(grants, attempt_rows.c.ended_at).join_from(grants, attempt_rows)


class Grant(DayKey):
    id: UUID
    job_id: UUID
    attempt_no: int
    account_id: UUID
    key_id: UUID | None
    expires_at: AwareDatetime
    ended_at: AwareDatetime | None
    spent_on: str | None


class ExpireGrant(Task):
    job_id: UUID
    attempt_no: int


async def only_day(work: Work, source: Blob, selection: DayFilter) -> SurveyedExport:
    """The file has to be read first, since its property decides which rule set is pinned."""
    with open_workspace(work) as workspace:
        await workspace.fetch(source)
        report = await recognise(workspace)
        if not isinstance(report, JobError) and report.name != "arrivals":
            raise NotForAnAgent(
                Text("An agent processes only arrivals. Send this report without an agent.")
            )
        found = await processing.survey(workspace, selection)
    if isinstance(found, JobError):
        raise NotForAnAgent(
            Text("An agent takes a readable file of one day. {cause}", cause=found.detail)
        )
    access.require_sender(work.actor, [found.day.property])
    return found


async def issue(
    work: Work[IngestState], job_id: UUID, grant: Minted, survey: SurveyedExport
) -> None:
    day, in_file = survey.day, list({survey.day, *survey.days_in_file})
    attempt_no = await attempts.begin(work, job_id, "agent")
    expires_at = work.now + timedelta(seconds=work.state.settings.grant_seconds)
    row = grants.insert().values(**dict(grant), **dict(day), job_id=job_id, attempt_no=attempt_no)
    await work.db.execute(row.values(account_id=work.actor.id, expires_at=expires_at))
    await job_rows.change(
        work, job_id, report="arrivals", properties=[day.property], days_in_file=in_file
    )
    await _require_committable(work.db, await job_rows.get(work.db, job_id), survey)
    work.start(ExpireGrant(job_id=job_id, attempt_no=attempt_no), at=expires_at)


async def _require_committable(db: Db, job: JobRow, survey: SurveyedExport) -> None:
    """Refuses a day that would be skipped, and a file whose erased rows would stay stored."""
    day = survey.day
    if cause := (await precedence.days_to_skip(db, job, [day], survey.days_in_file)).get(day):
        raise NotForAnAgent(notice(cause, [str(day)]).detail)
    if await redaction.days_to_remove(db, job.source_id):
        raise NotForAnAgent(Text("The file also holds an erased day. Send it without an agent."))


async def current(db: Db, job_id: UUID) -> Grant | None:
    """The grant of the job's open attempt, if that attempt is an agent's."""
    return await db.first(Grant, GRANTS.where(attempts.open_attempt_of(job_id)))


@feature.works(ExpireGrant)
async def expire_grant(task: ExpireGrant, lease: Lease) -> None:
    async with lease.step(last=True) as work:
        job = await job_rows.lock(work.db, task.job_id)
        if await attempts.is_open(work.db, job.id, task.attempt_no):
            await attempts.end(work, job.id, "expired")
            detail = Text(
                "The agent submitted no result in time. Send the file again for a new attempt."
            )
            await commit.fail_job(work, job, JobError(code="grant_expired", detail=detail))


def attachment_of(job: JobRow) -> Attachment:
    return Attachment(
        id=str(job.id),
        name="source.xml",
        content_type="application/xml",
        size=job.source_size,
        sha256=job.source_sha256,
    )


async def program_input(work: Work, job: JobRow) -> ProgramInput | None:
    """Leaves out the grant's secret, which only the gateway knows."""
    if not job.source_key or not (grant := await current(work.db, job.id)):
        return None
    attachment, objects = attachment_of(job), work.objects
    return ProgramInput(
        **dict(grant),
        source_file_id=attachment.id,
        processor_version=PROCESSOR_VERSION,
        rule_set_sha256=rule_sets.hash_for(grant.property, job.rule_sets),
        oss_attachments=(attachment,),
        oss=ObjectLocation(
            bucket=objects.own.name, endpoint=objects.endpoint, object_key=job.source_key
        ),
        result_submission=ResultSubmission(**dict(grant)),
    )
