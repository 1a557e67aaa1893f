"""Leases due tasks, each party's in turn, runs them, and retries or parks those that fail."""

import logging
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, insert

from counterfoil_runtime.clock import new_id
from counterfoil_runtime.disk import is_full
from counterfoil_runtime.fair_share import BUSY_SECONDS, FairShare
from counterfoil_runtime.feature import TaskSpec
from counterfoil_runtime.lease import FINISH, STILL_HELD, Lease, LeasedTask
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.metrics import timed
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.task_queue import DUE, HEADS
from counterfoil_runtime.telemetry import span, summary
from counterfoil_runtime.work import Superseded

if TYPE_CHECKING:
    from counterfoil_runtime.runtime import Runtime

log = logging.getLogger(__name__)

_LEAST_WAIT_SECONDS = 0.05

_CHOSEN = (
    sa.select(tasks.c.id)
    .where(DUE, tasks.c.id == sa.any_(sa.bindparam("chosen", type_=ARRAY(sa.Uuid))))
    .with_for_update(skip_locked=True)
    .cte()
)
_CLAIM = (
    tasks.update()
    .where(tasks.c.id == _CHOSEN.c.id)
    .values(
        due_at=sa.func.now() + sa.bindparam("lasts", type_=sa.Interval),
        lease_no=tasks.c.lease_no + 1,
        tries=tasks.c.tries + 1,
    )
    .returning(*tasks.c[tuple(LeasedTask.model_fields)])
)


def _after(seconds: float) -> sa.ColumnElement[datetime]:
    """Leases go by the database's clock, which all replicas share."""
    return sa.func.now() + timedelta(seconds=seconds)


class Worker:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._ledger = runtime.ledger
        self._settings = runtime.settings
        self._held: dict[UUID, LeasedTask] = {}
        self._shares = {
            kind: FairShare(d.at_once) for kind, d in runtime.handlers.task_specs.items()
        }
        claimer = Loop(self._claim_due, self._settings.sweep_seconds)
        self.poke = claimer.poke
        self.loops = (claimer, Loop(self._renew, self._settings.lease_seconds / 3))

    async def schedule_chores(self) -> None:
        for kind, duty in self._runtime.handlers.task_specs.items():
            if duty.every and (seconds := duty.every(self._runtime.state)):
                row = insert(tasks).values(id=new_id(), kind=kind, key=kind, body={}, trace={})
                await self._ledger.execute(row.on_conflict_do_nothing())
                # A setting may have shortened its interval.
                waiting = tasks.update().filter_by(kind=kind, key=kind, tries=0)
                sooner = sa.func.least(tasks.c.due_at, _after(seconds))
                await self._ledger.execute(waiting.values(due_at=sooner))

    async def hand_back(self) -> None:
        """After an orderly stop another replica may go on at once, and no try is used up."""
        await self._update_held(due_at=sa.func.now(), tries=tasks.c.tries - 1)

    async def _renew(self) -> None:
        await self._update_held(due_at=_after(self._settings.lease_seconds))

    async def _update_held(self, **values: object) -> None:
        held = [(claim.id, claim.lease_no) for claim in self._held.values()]
        if held:
            ours = sa.tuple_(tasks.c.id, tasks.c.lease_no).in_(held)
            await self._ledger.execute(tasks.update().where(ours).values(values))

    async def _claim_due(self) -> float | None:
        """Two round trips, however many kinds and parties have work."""
        if is_full(self._settings.data_folder):
            return None  # the work would only use up its tries
        with_room = [kind for kind, shares in self._shares.items() if shares.free]
        looked_for = {"kinds": with_room, "held": list(self._held)}
        *heads, soonest = await self._ledger.execute(HEADS, looked_for)
        waiting = defaultdict[str, defaultdict[str, list[UUID]]](lambda: defaultdict(list))
        for head in heads:
            waiting[head.kind][head.party].append(head.id)
        chosen = {id: kind for kind in waiting for id in self._shares[kind].grant(waiting[kind])}
        if chosen and not await self._claim(chosen):
            return _LEAST_WAIT_SECONDS
        waits = [BUSY_SECONDS / 2] if heads else []
        if soonest.wait is not None:
            waits.append(max(soonest.wait.total_seconds(), _LEAST_WAIT_SECONDS))
        return min(waits, default=None)

    async def _claim(self, chosen: dict[UUID, str]) -> bool:
        """Starts the tasks, and tells whether no other replica was quicker to any of them."""
        wanted = {"chosen": list(chosen), "lasts": timedelta(seconds=self._settings.lease_seconds)}
        try:
            for claim in await self._ledger.all(LeasedTask, _CLAIM, wanted):
                self._held[claim.id] = claim
                self._runtime.spawn(self._run(claim))
        finally:
            missed = chosen.keys() - self._held.keys()
            for id in missed:
                self._shares[chosen[id]].release(id)
        return not missed

    async def _run(self, claim: LeasedTask) -> None:
        kind, duty = claim.kind, self._runtime.handlers.task_specs[claim.kind]
        try:
            with (
                working_for(PartyContext(kind if duty.every else claim.party)),
                suppress(Superseded),
            ):
                await self._attempt(kind, duty, claim)
        except Exception as error:
            log.warning("%s is left to its lease's expiry: %s", kind, summary(error))
        # A task that is cancelled stays held, for `hand_back`.
        del self._held[claim.id]
        self._shares[kind].release(claim.id)
        self.poke()

    async def _attempt(self, kind: str, duty: TaskSpec, claim: LeasedTask) -> None:
        lease = Lease(self._runtime, claim)
        if claim.tries > duty.tries and not duty.every:
            return await self._park(duty, claim, lease, "its process died during the last try")
        try:
            attributes = {"counterfoil.try": claim.tries}
            with span(kind, parent=claim.trace, attributes=attributes), timed("task", kind):
                await duty.run(duty.task.model_validate(claim.body), lease)
        except Superseded:
            raise
        except Exception as error:
            log.warning("%s failed on try %d", kind, claim.tries, exc_info=error)
            if is_full(self._settings.data_folder):
                return await self._release(claim, due_at=sa.func.now(), tries=claim.tries - 1)
            if claim.tries >= duty.tries and not duty.every:
                return await self._park(duty, claim, lease, summary(error))
            delay = self._settings.retry_delay(claim.tries)
            return await self._release(claim, due_at=_after(delay), error=summary(error))
        if duty.every and (seconds := duty.every(self._runtime.state)):
            await self._release(claim, id=new_id(), due_at=_after(seconds), tries=0, error=None)
        elif not lease.finished:
            await self._ledger.execute(FINISH, claim.held())
        return None

    async def _release(self, claim: LeasedTask, **values: object) -> None:
        """The lease's number moves on, so that a renewal under way can't undo the new time."""
        released = tasks.update().where(STILL_HELD).values(lease_no=tasks.c.lease_no + 1, **values)
        await self._ledger.execute(released, claim.held())

    async def _park(self, duty: TaskSpec, claim: LeasedTask, lease: Lease, error: str) -> None:
        log.error("parked %s: %s", duty.task.__name__, error)
        async with lease.step() as work:
            if duty.on_parked:
                await duty.on_parked(duty.task.model_validate(claim.body), error, work)
            parked = tasks.update().where(STILL_HELD).values(parked_at=sa.func.now(), error=error)
            await work.db.execute(parked, claim.held())
