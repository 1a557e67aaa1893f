"""Ends an attempt in one transaction: all of a file's days are committed, or none is."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import attempts, job_rows
from arr_ingest.flags import flags_against
from arr_ingest.job_rows import JobRow, PublishWorkbooks
from arr_ingest.processor.for_ledger import Prepared, PreparedDay
from arr_ingest.processor.labels import notice
from arr_ingest.tables import days, facts, jobs, sources, unpublished, versions
from counterfoil_contracts.arr_ingest.days import DayCommitted, DayKey, Notice
from counterfoil_contracts.arr_ingest.jobs import JobError, JobFailed
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db, insert_json
from counterfoil_runtime.litter import DeleteObjects
from counterfoil_runtime.work import Work

_FACT_FIELDS = [column.name for column in facts.c if column is not facts.c.version_id]


async def take_turn(db: Db) -> None:
    """Whatever commits, chooses or erases versions does so one at a time, before any other lock."""
    await db.lock("days")


def properties_of(job: JobRow, prepared: Prepared) -> list[str]:
    return [job.property] if job.property else sorted({d.property for d in prepared.days_in_file})


async def settle(
    work: Work, job: JobRow, prepared: Prepared, workbooks: Mapping[Path, Blob]
) -> None:
    """Call it after `take_turn`."""
    in_file = {*prepared.days_in_file, *(day.summary.key() for day in prepared.days)}
    barred = await _barred(work.db, job, in_file)
    if barred:
        await drop_sources(work, [job.source_id])
    await job_rows.change(
        work,
        job.id,
        properties=properties_of(job, prepared),
        days_in_file=list(in_file),
        notices=_notices(job, prepared, barred),
    )

    wanted = [day for day in prepared.days if day.summary.key() not in barred]
    for day in wanted:
        version_id = await _commit(work, job, day)
        await _await_publication(work, job, workbooks[day.workbook], version_id)
    if wanted:
        await attempts.end(work, job.id, "committed")
        await job_rows.change(work, job.id, status="committed")
    elif prepared.error and prepared.exceptions and not barred:
        await attempts.end(work, job.id, "failed", prepared.error.code)
        await _await_publication(work, job, workbooks[prepared.exceptions], None)
        await job_rows.change(
            work, job.id, error=prepared.error
        )  # `failed` comes with its workbook
    else:
        error = prepared.error or JobError(code="day_erased", detail=_left_erased(barred).detail)
        await attempts.end(work, job.id, "failed", error.code)
        await fail(work, await job_rows.get(work.db, job.id), error)
        return
    work.start(PublishWorkbooks(job_id=job.id))


async def fail(work: Work, job: JobRow, error: JobError) -> None:
    await job_rows.change(work, job.id, status="failed", error=error)
    work.publish(
        JobFailed(job_id=job.id, error=error, properties=job.properties, sender_ids=job.sender_ids)
    )


async def drop_sources(work: Work, source_ids: list[UUID]) -> None:
    """Deletes the files. Whoever then sends one of them again gets a new job."""
    stored = sa.select(sources.c.key).where(
        sources.c.id.in_(source_ids), sources.c.key.is_not(None)
    )
    work.start(
        DeleteObjects(keys=tuple(await work.db.values(stored.with_for_update(key_share=True))))
    )
    await work.db.execute(sources.update().where(sources.c.id.in_(source_ids)).values(key=None))
    await work.db.execute(
        jobs.update().where(jobs.c.source_id.in_(source_ids)).values(identity=None)
    )


async def _barred(db: Db, job: JobRow, in_file: set[DayKey]) -> set[DayKey]:
    """The erased days that this job may not bring back: only a later upload does."""
    erased = days.c.erasure_no > job.decision_no
    if job.trigger != "upload":
        erased |= days.c.current_version_id.is_(None)
    among = sa.tuple_(days.c.property, days.c.business_date).in_(
        [(day.property, day.business_date) for day in in_file]
    )
    return set(await db.all(DayKey, days.select().where(among, erased)))


def _notices(job: JobRow, prepared: Prepared, barred: set[DayKey]) -> list[Notice]:
    notices = [_left_erased(barred)] if barred else []
    others = set(prepared.days_in_file) - {day.summary.key() for day in prepared.days}
    if prepared.days and others and job.trigger == "upload":
        notices.append(notice("other_days", sorted(map(str, others))))
    return notices


def _left_erased(barred: set[DayKey]) -> Notice:
    return notice("day_erased", sorted(map(str, barred)))


async def _commit(work: Work, job: JobRow, prepared: PreparedDay) -> int:
    key = dict(prepared.summary.key())
    first = insert(days).values(**key, last_version_no=1, decision_no=0)
    number = first.on_conflict_do_update(
        days.primary_key, set_={"last_version_no": days.c.last_version_no + 1}
    )
    day = (await work.db.execute(number.returning(days))).one()
    version = versions.insert().values(
        **key,
        version_no=day.last_version_no,
        job_id=job.id,
        summary=prepared.summary,
        flags=await flags_against(work.db, day.current_version_id, prepared.summary),
        committed_at=work.now,
    )
    version_id = int(await work.db.value(version.returning(versions.c.id)))
    add_facts = insert_json(facts, "rows", *_FACT_FIELDS, version_id=version_id)
    with prepared.facts.open(encoding="utf-8") as lines:
        while rows := await asyncio.to_thread(lines.readline):
            await work.db.execute(add_facts, {"rows": rows})

    if current := job.decision_no > day.decision_no:  # the job accepted last, whenever it finishes
        switch = days.update().filter_by(**key)
        await work.db.execute(
            switch.values(current_version_id=version_id, decision_no=job.decision_no)
        )
    work.publish(
        DayCommitted(
            **key,
            daily_version_id=version_id,
            version_no=day.last_version_no,
            current=current,
            job_id=job.id,
        )
    )
    return version_id


async def _await_publication(
    work: Work, job: JobRow, workbook: Blob, version_id: int | None
) -> None:
    row = unpublished.insert().values(job_id=job.id, version_id=version_id, written_at=work.now)
    await work.db.execute(row.values(dict(workbook)))
