"""Queries about jobs."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, precedence
from arr_ingest.agent import grants
from arr_ingest.job_rows import JOBS, JobRow
from arr_ingest.processor.notices import notice
from arr_ingest.tables import attempts, days, jobs, versions
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.arr_ingest.days import DayKey, Notice
from counterfoil_contracts.arr_ingest.jobs import Attempt, GetJob, Job, JobDay, ListJobs
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work

feature = Feature()

_DAYS = (
    sa.select(
        *versions.c["job_id", "property", "business_date", "version_no", "report"],
        versions.c.id.label("daily_version_id"),
        versions.c.summary["record_count"].label("record_count"),
        days.c.current_version_id.is_not(None).label("current"),
    )
    .outerjoin_from(versions, days)
    .order_by(versions.c.property, versions.c.business_date)
)


@feature.handles(GetJob)
async def get_job(query: GetJob, work: Work) -> Job:
    job = await work.until(
        query.job_id,
        read=lambda: visible_job(work, query.job_id),
        ready=lambda job: job.status in ("completed", "failed"),
        seconds=query.wait,
    )
    [detailed] = await _with_details(work, [job])
    if job.status == "processing":
        return detailed.model_copy(update={"program_input": await grants.program_input(work, job)})
    return detailed


@feature.handles(ListJobs)
async def list_jobs(query: ListJobs, work: Work) -> Page[Job]:
    wanted = JOBS.where(_visible_to(work.actor))
    if query.status:
        wanted = wanted.where(jobs.c.status == query.status)
    page = await work.db.page(JobRow, wanted, jobs.c.id, query.paging)
    items = fitting(await _with_details(work, page.items))  # a job may hold hundreds of days
    return Page(
        items=items, next=str(items[-1].job_id) if len(items) < len(page.items) else page.next
    )


async def visible_job(work: Work, job_id: UUID) -> JobRow:
    if job := await work.reads.first(
        JobRow, JOBS.where(jobs.c.id == job_id, _visible_to(work.actor))
    ):
        return job
    raise NotFound(Text("You have no job {job_id}.", job_id=job_id))


def _visible_to(actor: Actor) -> sa.ColumnElement[bool]:
    if actor.holds("revenue"):
        return sa.true()
    covered = jobs.c.properties.contained_by(actor.own_properties())
    known = sa.func.cardinality(jobs.c.properties) > 0
    sent = jobs.c.sender_ids.contains([actor.id])
    return sa.or_(covered & known, sent if actor.holds("upload") else sent & covered)


async def _with_details(work: Work, rows: Sequence[JobRow]) -> list[Job]:
    ids = [job.id for job in rows]
    made = (await work.db.execute(_DAYS.where(versions.c.job_id.in_(ids)))).all()
    in_order = attempts.select().where(attempts.c.job_id.in_(ids)).order_by(attempts.c.attempt_no)
    tried = (await work.db.execute(in_order)).all()
    erased = set(await precedence.erased_days(work.db))
    return [
        _job(
            job,
            work.actor,
            [JobDay(**row._asdict()) for row in made if row.job_id == job.id],
            [Attempt(**row._asdict()) for row in tried if row.job_id == job.id],
            erased,
        )
        for job in rows
    ]


def _job(
    job: JobRow, actor: Actor, made: list[JobDay], tried: list[Attempt], erased: set[DayKey]
) -> Job:
    reads = (
        all(access.may_read(actor, p) for p in job.properties)
        if job.properties
        else actor.holds("revenue")
    )
    return Job.model_validate(
        dict(job)
        | {
            "job_id": job.id,
            "error": job.error if job.status == "failed" else None,
            "days": [day if reads else day.model_copy(update={"report": None}) for day in made],
            "exception_report": job.exception_report if reads else None,
            "notices": _notices(job, made, erased),
            "attempts": tried,
        }
    )


def _notices(job: JobRow, made: list[JobDay], erased: set[DayKey]) -> list[Notice]:
    """The job's stored notices, plus those about days erased or replaced since it ended."""
    ended = job.status in ("committed", "completed")
    since = {
        "day_erased": [
            str(d) for d in job.days_in_file if ended and d in erased and job.asks_for(d)
        ],
        "not_current": [f"{day.key()} v{day.version_no}" for day in made if not day.current],
    }
    now = {code: notice(code, sorted(found)) for code, found in since.items() if found}
    return list(({noted.code: noted for noted in job.notices} | now).values())
