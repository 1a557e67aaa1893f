"""What follows any erasure: files made from the data are withdrawn, and stored files redacted."""

from collections.abc import Collection
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, sources
from arr_ingest.tables import erasures, unpublished
from counterfoil_contracts.arr_ingest.days import DayKey, Report
from counterfoil_contracts.arr_ingest.versions import Erasure, ErasureCompleted, GetErasure
from counterfoil_contracts.artifact_store import WithdrawOrigins
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.work import Task, Work

feature = Feature()


class WithdrawDay(Task):
    erasure_id: UUID
    receipt_ids: tuple[str, ...]
    source_ids: tuple[UUID, ...] = ()


async def begin(
    work: Work,
    report: Report,
    day: DayKey,
    receipt_ids: Collection[str],
    source_ids: Collection[UUID],
    **details: int | None,
) -> Erasure:
    """Call it in the transaction that deletes the rows. `details` are columns of `erasures`."""
    row = erasures.insert().values(
        **dict(day), report=report, id=new_id(), requested_by=work.actor.id, requested_at=work.now
    )
    erasure = await work.db.one(Erasure, row.values(details).returning(erasures))
    work.start(WithdrawDay(erasure_id=erasure.id, receipt_ids=receipt_ids, source_ids=source_ids))
    return erasure


async def delete_unpublished(work: Work, *which: sa.ColumnElement[bool]) -> None:
    keys = await work.db.values(unpublished.delete().where(*which).returning(unpublished.c.key))
    work.start(DeleteObjects(keys=tuple(keys)))


@feature.works(WithdrawDay)
async def withdraw_day(task: WithdrawDay, lease: Lease) -> None:
    withdrawal = WithdrawOrigins(receipt_ids=task.receipt_ids, reason="erasure")
    await lease.ask(withdrawal, id=lease.id_of("withdraw"))
    for source_id in task.source_ids:
        await sources.redact(lease, source_id)
    async with lease.step(last=True) as work:
        finish = erasures.update().filter_by(id=task.erasure_id).values(withdrawn_at=work.now)
        erasure = await work.db.one(Erasure, finish.returning(erasures))
        work.publish(ErasureCompleted(**dict(erasure), erasure_id=erasure.id))
        work.wake(task.erasure_id)


@feature.handles(GetErasure)
async def get_erasure(query: GetErasure, work: Work) -> Erasure:
    visible = access.readable(work.actor, erasures.c.property)
    wanted = erasures.select().where(erasures.c.id == query.erasure_id, visible)
    if erasure := await work.until(
        query.erasure_id,
        read=lambda: work.db.first(Erasure, wanted),
        ready=lambda found: found is None or found.withdrawn_at,
        seconds=query.wait,
    ):
        return erasure
    raise NotFound(Text("There is no erasure {id}.", id=query.erasure_id))
