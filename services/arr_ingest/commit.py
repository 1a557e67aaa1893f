"""Ends an attempt in one transaction: all of a file's days are committed, or none is."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import attempts, job_rows, moved_bookings, precedence
from arr_ingest.flags import flags_against
from arr_ingest.job_rows import JobRow, PublishWorkbooks, RedactSource
from arr_ingest.precedence import DayState, SkipReason
from arr_ingest.processor.child_process import PreparedDay, PreparedJob
from arr_ingest.processor.notices import notice
from arr_ingest.tables import days, facts, unpublished, versions
from counterfoil_contracts.arr_ingest.days import DayCommitted, DayKey, Notice
from counterfoil_contracts.arr_ingest.jobs import JobError, JobFailed
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db, insert_json
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.work import Work

_FACT_FIELDS = [column.name for column in facts.c if column is not facts.c.version_id]


async def lock_days(db: Db) -> None:
    """Serialises commits, restores and erasures. Take it before any other lock."""
    await db.lock("days")


def properties_of(job: JobRow, prepared: PreparedJob) -> list[str]:
    return [job.property] if job.property else sorted({d.property for d in prepared.days_in_file})


async def finish_attempt(
    work: Work, job: JobRow, prepared: PreparedJob, workbooks: Mapping[Path, Blob]
) -> None:
    """Call it after `lock_days`. The job itself ends later, in `PublishWorkbooks`."""
    covered = {*prepared.days_in_file, *prepared.skipped, *prepared.day_keys()}
    properties = properties_of(job, prepared)
    await job_rows.change(work, job.id, properties=properties, days_in_file=list(covered))
    if prepared.error:
        await _record_error(work, job, prepared.error)
        if prepared.exceptions and not await _erased_meanwhile(work.db, job, covered):
            await _queue_workbook(work, job, workbooks[prepared.exceptions], None)
    else:
        await _commit_days(work, job, prepared, workbooks)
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


async def _record_error(work: Work, job: JobRow, error: JobError) -> None:
    await attempts.end(work, job.id, "failed", Text.verbatim(error.code))
    await job_rows.change(work, job.id, error=error)


async def _erased_meanwhile(db: Db, job: JobRow, covered: set[DayKey]) -> bool:
    """Whether a day was erased during the job. The exception workbook may then list its rows."""
    states = await precedence.states_of(db, job, covered)
    return any(state.erasure_no > job.decision_no for state in states.values())


async def _commit_days(
    work: Work, job: JobRow, prepared: PreparedJob, workbooks: Mapping[Path, Blob]
) -> None:
    asked = {*prepared.skipped, *prepared.day_keys()}
    gaps = precedence.gaps_among(asked, prepared.days_in_file)
    without_arrivals = {day.summary.key() for day in prepared.days if not day.has_arrivals}
    left: dict[DayKey, SkipReason] = dict.fromkeys(prepared.skipped, "corrected_since")
    left |= await precedence.days_to_skip(
        work.db, job, asked, prepared.days_in_file, without_arrivals
    )
    await job_rows.change(work, job.id, notices=_notices(job, prepared, gaps, left))
    if all(left.get(day) == "day_erased" for day in asked):
        erased = notice("day_erased", sorted(map(str, asked)))
        await _record_error(work, job, JobError(code=erased.code, detail=erased.detail))
        await job_rows.change(work, job.id, repeatable=False)
        return

    states = await precedence.states_of(work.db, job, asked)
    for day in prepared.days:
        if (key := day.summary.key()) not in left:
            version_id = await _add_version(work, job, day, states.get(key))
            await _queue_workbook(work, job, workbooks[day.workbook], version_id)
    await attempts.end(work, job.id, "committed")
    await job_rows.change(work, job.id, status="committed")


def _notices(
    job: JobRow, prepared: PreparedJob, gaps: set[DayKey], left: Mapping[DayKey, SkipReason]
) -> list[Notice]:
    """Leaves out erased days, which are looked up each time that the job is read."""
    own = (day for day in prepared.days_in_file if job.property in (None, day.property))
    about = {
        "corrected_since": [day for day in left if left[day] == "corrected_since"],
        "has_arrivals": [day for day in left if left[day] == "has_arrivals"],
        "empty_days": [day for day in gaps if day not in left],
        "other_days": [day for day in own if not job.asks_for(day) and job.trigger == "upload"],
    }
    return [notice(code, sorted(map(str, found))) for code, found in about.items() if found]


async def _add_version(
    work: Work, job: JobRow, prepared: PreparedDay, before: DayState | None
) -> int:
    day, replaced_id = prepared.summary.key(), before.current_version_id if before else None
    first = insert(days).values(**dict(day), last_version_no=1, decision_no=0)
    number = first.on_conflict_do_update(
        days.primary_key, set_={"last_version_no": days.c.last_version_no + 1}
    )
    version_no = await work.db.value(number.returning(days.c.last_version_no))
    version = versions.insert().values(
        **dict(day),
        version_no=version_no,
        job_id=job.id,
        summary=prepared.summary,
        flags=await flags_against(work.db, replaced_id, prepared.summary),
        committed_at=work.now,
    )
    version_id = int(await work.db.value(version.returning(versions.c.id)))
    add_facts = insert_json(facts, "rows", *_FACT_FIELDS, version_id=version_id)
    with prepared.facts.open(encoding="utf-8") as lines:
        while rows := await asyncio.to_thread(lines.readline):
            await work.db.execute(add_facts, {"rows": rows})

    if current := before is None or before.follows(job, has_arrivals=prepared.has_arrivals):
        await set_current_version(
            work.db,
            day,
            version_id,
            decision_no=job.decision_no,
            precedence=sa.func.greatest(days.c.precedence, job.precedence),
        )
    work.publish(
        DayCommitted(
            **dict(day),
            daily_version_id=version_id,
            version_no=version_no,
            current=current,
            job_id=job.id,
        )
    )
    return version_id


async def set_current_version(db: Db, day: DayKey, new_id: int | None, **decision: object) -> None:
    """The one way in which a day's current version changes. Call it after `lock_days`."""
    before = days.select().filter_by(**dict(day)).subquery()
    update = days.update().filter_by(
        property=before.c.property, business_date=before.c.business_date
    )
    update = update.values(current_version_id=new_id, **decision)
    old_id = await db.value(update.returning(before.c.current_version_id))
    await moved_bookings.update_moved_rows(db, day.property, old_id, new_id)


async def _queue_workbook(work: Work, job: JobRow, workbook: Blob, version_id: int | None) -> None:
    row = unpublished.insert().values(job_id=job.id, version_id=version_id, written_at=work.now)
    await work.db.execute(row.values(dict(workbook)))
