"""Stores a snapshot as a new version, and deletes a file once its snapshots are erased."""

from uuid import UUID

import sqlalchemy as sa
from pydantic_core import to_json

from arr_ingest import commit, job_rows
from arr_ingest.job_rows import JobRow
from arr_ingest.reports.history_forecast.content import SnapshotContent
from arr_ingest.reports.history_forecast.snapshots import SNAPSHOTS, versions_of
from arr_ingest.tables import erasures, jobs, nights, snapshots, sources
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.snapshots import Night, Snapshot, SnapshotCommitted
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db, insert_json
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_objects
from counterfoil_runtime.work import Work


async def store_snapshot(
    work: Work, job: JobRow, content: SnapshotContent, workbook: Blob
) -> JobError | None:
    day = DayKey(property=content.property, business_date=content.as_of)
    if await commit.erased_since(work.db, job, [day]):
        detail = Text("{day} was erased after this job began.", day=str(day))
        return JobError(code="day_erased", detail=detail)

    key = {"property": content.property, "as_of": content.as_of}
    version = snapshots.insert().values(
        **key,
        version_no=await _last_version_no(work.db, day) + 1,
        job_id=job.id,
        first_night=content.nights[0].night,
        last_night=content.nights[-1].night,
        warnings=content.warnings,
        committed_at=work.now,
    )
    snapshot_id = await work.db.value(version.returning(snapshots.c.id))
    add_nights = insert_json(
        nights,
        "rows",
        *Night.model_fields,
        **key,
        decision_no=job.decision_no,
        snapshot_id=snapshot_id,
    )
    await work.db.execute(add_nights, {"rows": to_json(content.nights).decode()})
    await commit.queue_workbook(work, job, workbook, snapshot_id)
    await job_rows.change(work, job.id, notices=content.warnings)
    stored = await work.db.one(Snapshot, SNAPSHOTS.where(snapshots.c.id == snapshot_id))
    work.publish(SnapshotCommitted(**dict(stored)))
    return None


async def _last_version_no(db: Db, day: DayKey) -> int:
    kept = sa.select(snapshots.c.version_no).where(versions_of(day.property, day.business_date))
    erased = sa.select(erasures.c.last_version_no).filter_by(**dict(day), report="history_forecast")
    return max(await db.values(kept.union(erased)), default=0)


async def delete_erased_file(lease: Lease, source_id: UUID) -> None:
    """The same bytes may also be another hotel's snapshot, or another day's. They then stay."""
    its_jobs = sa.exists().where(jobs.c.source_id == source_id)
    was_stored = its_jobs.where(
        jobs.c.report == "history_forecast", jobs.c.status.in_(("committed", "completed"))
    )
    in_use = its_jobs.where(
        sa.exists().where(snapshots.c.job_id == jobs.c.id)
        | (jobs.c.status.in_(("accepted", "processing")) & jobs.c.error.is_(None))
    )
    stored = sa.select(sources.c.key).filter_by(id=source_id)
    unwanted = stored.where(was_stored, ~in_use)
    if not await lease.reads.value(unwanted):
        return
    async with lease.step() as work:
        await work.db.execute(stored.with_for_update(key_share=True))  # as an upload does
        if not (key := await work.db.value(unwanted)):
            return
        await work.db.execute(sources.update().filter_by(id=source_id).values(key=None))
        deletion = DeleteObjects(keys=(key,))
        work.start(deletion)  # in case of a crash before the next line
    await delete_objects(deletion, lease)
