"""Queries about jobs."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access
from arr_ingest.agent import grants
from arr_ingest.job_rows import JOBS, JobRow
from arr_ingest.reports.interface import JobResults
from arr_ingest.reports.registry import REPORTS
from arr_ingest.tables import attempts, jobs
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.arr_ingest.jobs import Attempt, GetJob, Job, ListJobs
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work

feature = Feature()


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
    results: dict[UUID, JobResults] = {}
    for name, report in REPORTS.items():
        if own := [job for job in rows if job.report == name]:
            results |= await report.results(work.db, own)
    of_the_jobs = attempts.select().where(attempts.c.job_id.in_(job.id for job in rows))
    tried = (await work.db.execute(of_the_jobs.order_by(attempts.c.attempt_no))).all()
    return [
        _job(
            job,
            work.actor,
            results.get(job.id, JobResults()),
            [Attempt(**row._asdict()) for row in tried if row.job_id == job.id],
        )
        for job in rows
    ]


def _job(job: JobRow, actor: Actor, made: JobResults, tried: list[Attempt]) -> Job:
    reads = (
        all(access.may_read(actor, p) for p in job.properties)
        if job.properties
        else actor.holds("revenue")
    )
    hidden = {} if reads else {"report": None}
    return Job.model_validate(
        dict(job)
        | {
            "job_id": job.id,
            "error": job.error if job.status == "failed" else None,
            "days": [day.model_copy(update=hidden) for day in made.days],
            "snapshot": made.snapshot and made.snapshot.model_copy(update=hidden),
            "exception_report": job.exception_report if reads else None,
            "notices": list({n.code: n for n in (*job.notices, *made.notices)}.values()),
            "attempts": tried,
        }
    )
