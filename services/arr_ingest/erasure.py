"""Erases a day: its rows, in the ledger and in the stored files, and whatever was made from it."""

from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access, commit
from arr_ingest.days import no_export
from arr_ingest.sources import MAY_HOLD_ANY_DAY, redact
from arr_ingest.tables import days, decisions, erasures, facts, jobs, sources, unpublished, versions
from counterfoil_contracts.arr_ingest.days import DayErased, DayKey
from counterfoil_contracts.arr_ingest.versions import (
    EraseDay,
    Erasure,
    ErasureCompleted,
    GetErasure,
)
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


@feature.handles(EraseDay)
async def erase_day(command: EraseDay, work: Work) -> Erasure:
    access.require_reader(work.actor, command.property)
    day = DayKey(property=command.property, business_date=command.business_date)
    key = dict(day)
    await commit.lock_days(work.db)

    # Failed jobs count too, since their files hold the same guests.
    holds_it = jobs.c.days_in_file.contains([day])
    job_ids = await work.db.values(sa.select(jobs.c.id).where(holds_it))
    if not job_ids:
        raise no_export(day.property, day.business_date)
    version_ids = await _delete_day(work, day, job_ids)

    ours = jobs.update().where(jobs.c.id.in_(job_ids))
    await work.db.execute(ours.values(exception_report=None))
    has_versions = sa.exists().where(versions.c.job_id == jobs.c.id)
    spent = ours.where(~has_versions | (jobs.c.business_date == day.business_date))
    await work.db.execute(spent.values(repeatable=False))

    stored = sa.select(sources.c.id).join_from(jobs, sources).where(sources.c.key.is_not(None))
    source_ids = await work.db.values(stored.where(holds_it | MAY_HOLD_ANY_DAY).distinct())
    receipt_ids = (*map(access.version_receipt, version_ids), *map(access.job_receipt, job_ids))
    row = erasures.insert().values(
        **key, id=new_id(), requested_by=work.actor.id, requested_at=work.now
    )
    erasure = await work.db.one(Erasure, row.returning(erasures))
    work.start(WithdrawDay(erasure_id=erasure.id, receipt_ids=receipt_ids, source_ids=source_ids))
    work.publish(DayErased(**key, receipt_ids=receipt_ids))
    return erasure


async def _delete_day(work: Work, day: DayKey, job_ids: list[UUID]) -> list[int]:
    """Deletes the day's rows, versions and unpublished workbooks. Returns the versions' ids."""
    key = dict(day)
    known = insert(days).values(**key, last_version_no=0, decision_no=0)
    await work.db.execute(known.on_conflict_do_nothing())
    await commit.set_current_version(work.db, day, None, erasure_no=decisions.next_value())

    version_ids = await work.db.values(sa.select(versions.c.id).filter_by(**key))
    exceptions = unpublished.c.job_id.in_(job_ids) & unpublished.c.version_id.is_(None)
    waiting = unpublished.delete().where(unpublished.c.version_id.in_(version_ids) | exceptions)
    keys = await work.db.values(waiting.returning(unpublished.c.key))
    work.start(DeleteObjects(keys=tuple(keys)))
    await work.db.execute(facts.delete().where(facts.c.version_id.in_(version_ids)))
    await work.db.execute(versions.delete().filter_by(**key))
    return version_ids


@feature.works(WithdrawDay)
async def withdraw_day(task: WithdrawDay, lease: Lease) -> None:
    withdrawal = WithdrawOrigins(receipt_ids=task.receipt_ids, reason="erasure")
    await lease.ask(withdrawal, id=lease.id_of("withdraw"))
    for source_id in task.source_ids:
        await redact(lease, source_id)
    async with lease.step(last=True) as work:
        finish = erasures.update().filter_by(id=task.erasure_id).values(withdrawn_at=work.now)
        erasure = await work.db.one(Erasure, finish.returning(erasures))
        work.publish(ErasureCompleted(**dict(erasure.key()), erasure_id=erasure.id))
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
