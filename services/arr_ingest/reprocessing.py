"""Processes a range of days again, with one job for the days that come from one file.

Each round of the task settles the days whose jobs have ended, and opens a few more jobs.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import partial
from itertools import chain
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, job_rows, rule_sets, versions
from arr_ingest.day_rules import CurrentVersion, current_versions, no_exports
from arr_ingest.job_rows import JOBS, JobRow
from arr_ingest.period_trial import try_days
from arr_ingest.tables import days, jobs, reprocessings
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.reprocessing import (
    GetReprocessing,
    ReprocessDays,
    ReprocessedDay,
    Reprocessing,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Task, Work

feature = Feature()

_JOBS_AT_ONCE = 3  # so that the account's uploads never wait behind a whole range
_WAIT_SECONDS = 2
_LEFT_ALONE = JobError(
    code="not_replaced", detail=Text("Its job made no new current version. The job says why.")
)


class AdvanceReprocessing(Task):
    reprocessing_id: UUID
    after_job_id: UUID | None = None


@feature.handles(ReprocessDays)
async def reprocess_days(command: ReprocessDays, work: Work) -> Reprocessing:
    access.require_reader(work.actor, command.property)
    in_range = days.c.business_date.between(command.first, command.last)
    known = sa.select(days.c.business_date).filter_by(property=command.property).where(in_range)
    if not (dates := await work.db.values(known.order_by(days.c.business_date))):
        raise no_exports(command.property, command.first, command.last)
    run = Reprocessing(
        **dict(command),
        id=new_id(),
        status="processing",
        days=tuple(ReprocessedDay(business_date=day) for day in dates),
        requested_by=work.actor.id,
        requested_at=work.now,
    )
    await work.db.execute(reprocessings.insert().values(dict(run)))
    work.start(AdvanceReprocessing(reprocessing_id=run.id))
    return run


@feature.handles(GetReprocessing)
async def get_reprocessing(query: GetReprocessing, work: Work) -> Reprocessing:
    readable = _by_id(query.reprocessing_id).where(
        access.readable(work.actor, reprocessings.c.property)
    )
    if run := await work.until(
        query.reprocessing_id,
        read=lambda: work.reads.first(Reprocessing, readable),
        ready=lambda run: not run or run.status != "processing",
        seconds=query.wait,
    ):
        return run
    raise NotFound(Text("You have no reprocessing {id}.", id=query.reprocessing_id))


async def _give_up(task: AdvanceReprocessing, error: str, work: Work) -> None:
    run = await work.db.one(Reprocessing, _by_id(task.reprocessing_id))
    detail = Text("It was cut short by: {error}. Process the range again.", error=error.rstrip("."))
    cause = JobError(code="attempts_exhausted", detail=detail)
    await _save(work, run.id, [day if day.has_ended() else _failed(day, cause) for day in run.days])


@feature.works(AdvanceReprocessing, bounded=True, on_parked=_give_up)
async def advance(task: AdvanceReprocessing, lease: Lease) -> None:
    db = lease.reads
    if job_id := task.after_job_id:
        await lease.until(job_id, partial(job_rows.get, db, job_id), _has_ended, _WAIT_SECONDS)
    run = await db.one(Reprocessing, _by_id(task.reprocessing_id))
    # Jobs are read first: a job that has ended then has its versions among the current ones.
    ended = await _ended_jobs(db, run.days)
    found = await current_versions(db, run.property, run.first, run.last)
    current = {version.business_date: version for version in found}
    live = await rule_sets.live(db, run.property)
    progress = {
        day.business_date: _settled(
            day, current.get(day.business_date), ended, live.rule_set_sha256
        )
        for day in run.days
    }

    batches = _next_batches(progress.values(), current)
    # A day that the rules would fail is left out, or it would fail its file's other days too.
    trials = await try_days(db, [*chain(*batches)], await rule_sets.parsed(live.text))
    progress |= {day: _failed(progress[day], t.error) for day, t in trials.items() if t.error}

    async with lease.step(last=True) as work:
        for batch in batches:
            if sound := [each for each in batch if not progress[each.business_date].error]:
                job_id = await _open_job(work, sound)
                progress |= {each.business_date: _processing(each, job_id) for each in sound}
        await _save(work, run.id, list(progress.values()))


def _settled(
    day: ReprocessedDay, current: CurrentVersion | None, ended: Mapping[UUID, JobRow], in_force: str
) -> ReprocessedDay:
    """The day's status now. One that was corrected or restored meanwhile is looked at again."""
    if day.has_ended():
        return day
    if current is None:
        return ReprocessedDay(business_date=day.business_date, status="erased")
    seen = day.model_copy(update={"version_no": current.version_no})
    if current.job_id == day.job_id and current.has_workbook:
        return seen.model_copy(update={"status": "processed"})
    job = ended.get(day.job_id) if day.job_id else None
    if day.status == "processing" and not job:
        return day
    if not current.needs_processing(in_force):
        if not current.has_workbook:
            return _processing(current, current.job_id)
        return seen.model_copy(update={"status": "up_to_date", "job_id": None})
    if job and not job.dates and current.version_no == day.version_no:
        return _failed(seen, job.error or _LEFT_ALONE)
    return seen.model_copy(update={"status": "waiting"})


def _next_batches(
    progress: Iterable[ReprocessedDay], current: Mapping[date, CurrentVersion]
) -> list[list[CurrentVersion]]:
    """The days for which jobs are opened now, by file.

    A day goes alone after a job that it shared, to tell whose fault a failure was. So does an empty
    day, since a file without rows gives only a day that is named.
    """
    batches: defaultdict[UUID | date, list[CurrentVersion]] = defaultdict(list)
    running = set()
    for day in progress:
        if day.status == "processing":
            running.add(day.job_id)
        elif day.status == "waiting":
            version = current[day.business_date]
            alone = day.job_id or not version.record_count
            batches[day.business_date if alone else version.source_id].append(version)
    return list(batches.values())[: max(_JOBS_AT_ONCE - len(running), 0)]


async def _open_job(work: Work, batch: list[CurrentVersion]) -> UUID:
    job = await job_rows.get(work.db, batch[0].job_id)
    dates = [version.business_date for version in batch]
    return await versions.process_again(work, job, batch[0].property, dates)


async def _save(work: Work, id: UUID, progress: list[ReprocessedDay]) -> None:
    if all(day.has_ended() for day in progress):
        status = "failed" if any(day.error for day in progress) else "completed"
    else:
        status = "processing"
        running = (day.job_id for day in progress if day.status == "processing")
        work.start(AdvanceReprocessing(reprocessing_id=id, after_job_id=next(running, None)))
    row = reprocessings.update().filter_by(id=id)
    await work.db.execute(row.values(status=status, days=progress))
    work.wake(id)


async def _ended_jobs(db: Db, progress: Iterable[ReprocessedDay]) -> dict[UUID, JobRow]:
    running = {day.job_id for day in progress if day.status == "processing"}
    found = await db.all(JobRow, JOBS.where(jobs.c.id.in_(running)))
    return {job.id: job for job in found if _has_ended(job)}


def _has_ended(job: JobRow) -> bool:
    return job.status in ("completed", "failed")


def _by_id(id: UUID) -> sa.Select[*tuple[Any, ...]]:
    return reprocessings.select().filter_by(id=id)


def _processing(version: CurrentVersion, job_id: UUID) -> ReprocessedDay:
    return ReprocessedDay(**dict(version) | {"status": "processing", "job_id": job_id})


def _failed(day: ReprocessedDay, error: JobError) -> ReprocessedDay:
    return day.model_copy(update={"status": "failed", "error": error})
