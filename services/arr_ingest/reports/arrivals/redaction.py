"""Rewrites a stored file without the rows of erased days."""

from contextlib import suppress
from functools import partial
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import commit
from arr_ingest.job_rows import JOBS, JobRow, RedactedCopy
from arr_ingest.job_workspace import open_workspace
from arr_ingest.processor.redaction import Redaction, redact
from arr_ingest.reports.arrivals.precedence import MAY_BRING_BACK
from arr_ingest.tables import days, jobs, sources, versions
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_objects

_DAYS_UNKNOWN = (
    *("broken_xml", "broken_text", "ambiguous_row", "doctype_refused"),
    *("wrong_report", "unreadable_row"),
    *("attempts_exhausted", "property_forbidden"),
    *("export_too_large", "export_too_costly", "too_many_rows", "too_many_days"),
)
_sibling = jobs.alias()
_OF_ANOTHER_REPORT = (
    sa.exists()
    .where(_sibling.c.source_id == jobs.c.source_id, _sibling.c.report != "arrivals")
    .correlate(jobs)
)
MAY_HOLD_ANY_DAY = jobs.c.error["code"].as_string().in_(_DAYS_UNKNOWN) & ~_OF_ANOTHER_REPORT
"""Matches a job that failed before all of its file's days were known."""


async def days_to_remove(db: Db, source_id: UUID) -> frozenset[DayKey]:
    """The erased days that the stored file may hold, except those that it has brought back."""
    its_jobs = sa.exists().where(jobs.c.source_id == source_id)
    day = sa.func.jsonb_build_object(
        *("property", days.c.property, "business_date", days.c.business_date)
    )
    may_hold = jobs.c.days_in_file.contains(sa.func.jsonb_build_array(day)) | MAY_HOLD_ANY_DAY
    came_after = days.c.current_version_id.is_not(None) & (jobs.c.first_sent_no > days.c.erasure_no)
    has_version = its_jobs.where(
        versions.c.job_id == jobs.c.id,
        versions.c.property == days.c.property,
        versions.c.business_date == days.c.business_date,
    )
    about_to_have = its_jobs.where(
        MAY_BRING_BACK,
        jobs.c.status.in_(("accepted", "processing")),
        jobs.c.error.is_(None),
        jobs.c.decision_no > days.c.erasure_no,
        sa.func.coalesce(jobs.c.property, days.c.property) == days.c.property,
        sa.func.coalesce(jobs.c.business_date, days.c.business_date) == days.c.business_date,
    )
    unwanted = days.select().where(
        days.c.erasure_no > 0, its_jobs.where(may_hold, ~came_after), ~has_version, ~about_to_have
    )
    return frozenset(await db.all(DayKey, unwanted))


async def remove_erased_days(lease: Lease, source_id: UUID) -> None:
    """Returns once the stored file holds no rows of erased days."""
    while unwanted := await days_to_remove(lease.reads, source_id):
        job = await _any_job(lease.reads, source_id)
        done = not job.source_key or unwanted <= job.redacted_days()
        if done or await _replace(lease, job, unwanted):
            return


async def _replace(lease: Lease, job: JobRow, unwanted: frozenset[DayKey]) -> bool:
    """False if an upload or an erasure came in between, so that the copy is out of date."""
    stored, redacted, copy = job.kept_source(), None, None
    with open_workspace(lease) as workspace, suppress(BytesDamaged):
        await workspace.fetch(stored)
        target = workspace.folder / "redacted"
        outcome = await workspace.run(partial(redact, workspace.source, target, unwanted))
        if isinstance(outcome, Redaction):
            redacted = outcome
            if not redacted.changed:
                return True
            if redacted.rows_left or await _has_versions(lease.reads, job.source_id):
                copy = await workspace.put(target)

    kept = None
    if copy and redacted:
        kept = RedactedCopy(**dict(copy), days=job.redacted_days() | redacted.days)
    async with lease.step() as work:
        await commit.lock_days(work.db)
        row = sa.select(sources.c.key).filter_by(id=job.source_id).with_for_update(key_share=True)
        unchanged = await work.db.value(row) == stored.key
        if current := unchanged and await days_to_remove(work.db, job.source_id) == unwanted:
            switch = sources.update().filter_by(id=job.source_id)
            await work.db.execute(switch.values(key=copy and copy.key, redacted=kept))
        spare = stored if current else copy
        deletion = DeleteObjects(keys=(spare.key,) if spare else ())
        work.start(deletion)  # in case of a crash before the next line
    await delete_objects(deletion, lease)
    return current


async def _any_job(db: Db, source_id: UUID) -> JobRow:
    return await db.one(JobRow, JOBS.where(jobs.c.source_id == source_id).limit(1))


async def _has_versions(db: Db, source_id: UUID) -> bool:
    made = sa.exists().where(versions.c.job_id == jobs.c.id, jobs.c.source_id == source_id)
    return bool(await db.value(sa.select(made)))
