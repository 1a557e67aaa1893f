"""Erases a day: its rows, its sources, and whatever was made from it."""

from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access, settling
from arr_ingest.tables import days, decisions, erasures, facts, jobs, unpublished, versions
from counterfoil_contracts.arr_ingest.days import DayErased, DayKey
from counterfoil_contracts.arr_ingest.versions import EraseDay, Erasure, GetErasure
from counterfoil_contracts.artifact_store import WithdrawOrigins
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.litter import DeleteObjects
from counterfoil_runtime.work import Task, Work

feature = Feature()


class WithdrawDay(Task):
    erasure_id: UUID
    receipt_ids: tuple[str, ...]


@feature.handles(EraseDay)
async def erase_day(command: EraseDay, work: Work) -> Erasure:
    access.require_reader(work.actor, command.property)
    work.actor.refuse_agent("erase a day")
    day = DayKey(property=command.property, business_date=command.business_date)
    key = dict(day)
    await settling.take_turn(work.db)

    # Failed jobs count too, since their files hold the same guests.
    holding = sa.select(jobs.c.id, jobs.c.source_id).where(jobs.c.days_in_file.contains([day]))
    source_of: dict[UUID, UUID] = dict((await work.db.execute(holding)).all())
    if not source_of:
        raise NotFound(f"{day.property} has no export for {day.business_date}.")
    await settling.drop_sources(work, list(source_of.values()))
    await work.db.execute(
        jobs.update().where(jobs.c.id.in_(source_of)).values(exception_report=None)
    )

    erased = {"current_version_id": None, "erasure_no": decisions.next_value()}
    mark = insert(days).values(**key, **erased, last_version_no=0, decision_no=0)
    await work.db.execute(mark.on_conflict_do_update(days.primary_key, set_=erased))
    version_ids = await work.db.values(sa.select(versions.c.id).filter_by(**key))
    exceptions = unpublished.c.job_id.in_(source_of) & unpublished.c.version_id.is_(None)
    waiting = unpublished.delete().where(unpublished.c.version_id.in_(version_ids) | exceptions)
    work.start(
        DeleteObjects(keys=tuple(await work.db.values(waiting.returning(unpublished.c.key))))
    )
    await work.db.execute(facts.delete().where(facts.c.version_id.in_(version_ids)))
    await work.db.execute(versions.delete().filter_by(**key))

    receipt_ids = (*map(access.version_receipt, version_ids), *map(access.job_receipt, source_of))
    row = erasures.insert().values(
        **key, id=new_id(), requested_by=work.actor.id, requested_at=work.now
    )
    erasure = await work.db.one(Erasure, row.returning(erasures))
    work.start(WithdrawDay(erasure_id=erasure.id, receipt_ids=receipt_ids))
    work.publish(DayErased(**key, receipt_ids=receipt_ids))
    return erasure


@feature.works(WithdrawDay)
async def withdraw_day(task: WithdrawDay, lease: Lease) -> None:
    withdrawal = WithdrawOrigins(receipt_ids=task.receipt_ids, reason="erasure")
    await lease.ask(withdrawal, id=lease.id_of("withdraw"))
    async with lease.step(last=True) as work:
        await work.db.execute(
            erasures.update().filter_by(id=task.erasure_id).values(withdrawn_at=work.now)
        )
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
    raise NotFound(f"There is no erasure {query.erasure_id}.")
