"""Stores the days of a processed file, each as a new version."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import commit, job_rows, moved_bookings
from arr_ingest.figures.rollup import add_channel_sums
from arr_ingest.flags import flags_against
from arr_ingest.job_rows import JobRow
from arr_ingest.processor.child_process import PreparedDay, PreparedJob
from arr_ingest.processor.notices import notice
from arr_ingest.reports.arrivals import precedence
from arr_ingest.reports.arrivals.precedence import DayState, SkipReason
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.days import DayCommitted, DayKey, Notice
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db, insert_json
from counterfoil_runtime.work import Work

_FACT_FIELDS = [column.name for column in facts.c if column is not facts.c.version_id]


async def store_days(
    work: Work, job: JobRow, prepared: PreparedJob, workbooks: Mapping[Path, Blob]
) -> JobError | None:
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
        return JobError(code=erased.code, detail=erased.detail)

    states = await precedence.states_of(work.db, job, asked)
    for day in prepared.days:
        if (key := day.summary.key()) not in left:
            version_id = await _add_version(work, job, day, states.get(key))
            await commit.queue_workbook(work, job, workbooks[day.workbook], version_id)
    return None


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
        provisional=prepared.summary.provisional,
        flags=await flags_against(work.db, replaced_id, prepared.summary),
        committed_at=work.now,
    )
    version_id = int(await work.db.value(version.returning(versions.c.id)))
    add_facts = insert_json(facts, "rows", *_FACT_FIELDS, version_id=version_id)
    with prepared.facts.open(encoding="utf-8") as lines:
        while rows := await asyncio.to_thread(lines.readline):
            await work.db.execute(add_facts, {"rows": rows})
    await work.db.execute(add_channel_sums(version_id))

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
