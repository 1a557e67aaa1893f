"""Erases a snapshot: its nights, its stored file, and whatever was made from it."""

from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, commit, erasure
from arr_ingest.reports.history_forecast.snapshots import no_snapshot, versions_of
from arr_ingest.tables import decisions, erasures, jobs, nights, snapshots, unpublished
from counterfoil_contracts.arr_ingest import origins
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.snapshots import SnapshotErased
from counterfoil_contracts.arr_ingest.versions import EraseSnapshot, Erasure
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(EraseSnapshot)
async def erase_snapshot(command: EraseSnapshot, work: Work) -> Erasure:
    access.require_reader(work.actor, command.property)
    await commit.lock_days(work.db)
    day = DayKey(property=command.property, business_date=command.as_of)
    deletion = snapshots.delete().where(
        versions_of(day.property, command.as_of, command.version_no)
    )
    erased = (await work.db.execute(deletion.returning(snapshots))).all()
    if not erased:
        return await _under_way(work, day, command.version_no)

    ids, job_ids = [row.id for row in erased], [row.job_id for row in erased]
    await work.db.execute(nights.delete().where(nights.c.snapshot_id.in_(ids)))
    await erasure.delete_unpublished(work, unpublished.c.job_id.in_(job_ids))
    spent = jobs.update().where(jobs.c.id.in_(job_ids)).values(repeatable=False)
    source_ids: set[UUID] = set(await work.db.values(spent.returning(jobs.c.source_id)))

    event = SnapshotErased(
        property=command.property,
        as_of=command.as_of,
        version_nos=sorted(row.version_no for row in erased),
        receipt_ids=tuple(map(origins.snapshot_receipt, ids)),
    )
    work.publish(event)
    now = await work.db.value(sa.select(decisions.next_value()))
    return await erasure.begin(
        work,
        "history_forecast",
        day,
        event.receipt_ids,
        source_ids,
        decision_no=None if command.version_no else now,
        last_version_no=event.version_nos[-1],
    )


async def _under_way(work: Work, day: DayKey, version_no: int | None) -> Erasure:
    """A request that is repeated to see its erasure end."""
    wanted = erasures.select().filter_by(**dict(day), report="history_forecast")
    if version_no:
        wanted = wanted.where(erasures.c.last_version_no >= version_no)
    if found := await work.db.first(Erasure, wanted.order_by(erasures.c.id.desc())):
        return found
    raise no_snapshot(day.property, day.business_date, version_no)
