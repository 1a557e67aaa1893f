"""Leases and runs due tasks, taking the parties in turn. Retries or parks those that fail."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, insert

from counterfoil_runtime.cancellation import stray_cancellation_as_error
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.commit import Committer
from counterfoil_runtime.disk import is_full
from counterfoil_runtime.fair_share import BUSY_SECONDS, FairShare
from counterfoil_runtime.feature import TaskSpec
from counterfoil_runtime.lease import FINISH, STILL_HELD, Lease, LeasedTask
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.metrics import timed
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.task_queue import DUE, NEXT_TASKS
from counterfoil_runtime.telemetry import span, summary
from counterfoil_runtime.work import Superseded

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
    def __init__(
        self, runtime: Runtime, committer: Committer, specs: Mapping[str, TaskSpec]
    ) -> None:
        self._runtime = runtime
        self._committer = committer
        self._specs = specs
        self._ledger = runtime.ledger
        self._settings = runtime.settings
        self._held: dict[UUID, LeasedTask] = {}
        self._shares = {kind: FairShare(spec.at_once) for kind, spec in specs.items()}
        self._claimer = Loop(self._claim_due, self._settings.sweep_seconds)
        self.loops = (self._claimer, Loop(self._renew, self._settings.lease_seconds / 3))
        committer.on_new_tasks.append(self._claimer.wake)

    async def schedule_periodic_jobs(self) -> None:
        for kind, spec in self._specs.items():
            if spec.every and (seconds := spec.every(self._runtime.state)):
                row = insert(tasks).values(id=new_id(), kind=kind, key=kind, body={}, trace={})
                await self._ledger.execute(row.on_conflict_do_nothing())
                # A setting may have shortened the job's interval.
                waiting = tasks.update().filter_by(kind=kind, key=kind, tries=0)
                sooner = sa.func.least(tasks.c.due_at, _after(seconds))
                await self._ledger.execute(waiting.values(due_at=sooner))

    async def release_leases(self) -> None:
        """At an orderly stop: lets another replica take the tasks at once, and refunds the try."""
        await self._update_held(due_at=sa.func.now(), tries=tasks.c.tries - 1)

    async def _renew(self) -> None:
        await self._update_held(due_at=_after(self._settings.lease_seconds))

    async def _update_held(self, **values: object) -> None:
        held = [(task.id, task.lease_no) for task in self._held.values()]
        if held:
            ours = sa.tuple_(tasks.c.id, tasks.c.lease_no).in_(held)
            await self._ledger.execute(tasks.update().where(ours).values(values))

    async def _claim_due(self) -> float | None:
        """Two round trips, however many kinds and parties have work."""
        if is_full(self._settings.data_folder):
            return None  # the work would only use up its tries
        with_room = [kind for kind, shares in self._shares.items() if shares.free]
        looked_for = {"kinds": with_room, "held": list(self._held)}
        *due_tasks, soonest = await self._ledger.execute(NEXT_TASKS, looked_for)
        waiting = defaultdict[str, defaultdict[str, list[UUID]]](lambda: defaultdict(list))
        for due in due_tasks:
            waiting[due.kind][due.party].append(due.id)
        chosen = {id: kind for kind in waiting for id in self._shares[kind].grant(waiting[kind])}
        if chosen and not await self._claim(chosen):
            return _LEAST_WAIT_SECONDS
        waits = [BUSY_SECONDS / 2] if due_tasks else []
        if soonest.wait is not None:
            waits.append(max(soonest.wait.total_seconds(), _LEAST_WAIT_SECONDS))
        return min(waits, default=None)

    async def _claim(self, chosen: dict[UUID, str]) -> bool:
        """Leases and starts the tasks. Returns False if another replica got any of them first."""
        wanted = {"chosen": list(chosen), "lasts": timedelta(seconds=self._settings.lease_seconds)}
        try:
            for task in await self._ledger.all(LeasedTask, _CLAIM, wanted):
                self._held[task.id] = task
                self._runtime.spawn(self._run(task))
        finally:
            missed = chosen.keys() - self._held.keys()
            for id in missed:
                self._shares[chosen[id]].release(id)
        return not missed

    async def _run(self, task: LeasedTask) -> None:
        kind, spec = task.kind, self._specs[task.kind]
        try:
            with (
                working_for(PartyContext(kind if spec.every else task.party)),
                suppress(Superseded),
                stray_cancellation_as_error(),
            ):
                await self._attempt(kind, spec, task)
        except Exception as error:
            log.warning("%s is left to its lease's expiry: %s", kind, summary(error))
        # A task that is cancelled stays held, for `release_leases`.
        del self._held[task.id]
        self._shares[kind].release(task.id)
        self._claimer.wake()

    async def _attempt(self, kind: str, spec: TaskSpec, task: LeasedTask) -> None:
        lease = Lease(self._runtime, self._committer, task)
        if task.tries > spec.tries and not spec.every:
            return await self._park(spec, task, lease, "its process died during the last try")
        try:
            attributes = {"counterfoil.try": task.tries}
            with (
                span(kind, parent=task.trace, attributes=attributes),
                timed("task", kind),
                stray_cancellation_as_error(),
            ):
                await spec.run(spec.task.model_validate(task.body), lease)
        except Superseded:
            raise
        except Exception as error:
            log.warning("%s failed on try %d", kind, task.tries, exc_info=error)
            if is_full(self._settings.data_folder):
                return await self._release(task, due_at=sa.func.now(), tries=task.tries - 1)
            if task.tries >= spec.tries and not spec.every:
                return await self._park(spec, task, lease, summary(error))
            delay = self._settings.retry_delay(task.tries)
            return await self._release(task, due_at=_after(delay), error=summary(error))
        if spec.every and (seconds := spec.every(self._runtime.state)):
            await self._release(task, id=new_id(), due_at=_after(seconds), tries=0, error=None)
        elif not lease.finished:
            await self._ledger.execute(FINISH, task.held())
        return None

    async def _release(self, task: LeasedTask, **values: object) -> None:
        """Raises the lease's number, so that a renewal under way can't undo the new due time."""
        released = tasks.update().where(STILL_HELD).values(lease_no=tasks.c.lease_no + 1, **values)
        await self._ledger.execute(released, task.held())

    async def _park(self, spec: TaskSpec, task: LeasedTask, lease: Lease, error: str) -> None:
        log.error("parked %s: %s", spec.task.__name__, error)
        async with lease.step() as work:
            if spec.on_parked:
                await spec.on_parked(spec.task.model_validate(task.body), error, work)
            parked = tasks.update().where(STILL_HELD).values(parked_at=sa.func.now(), error=error)
            await work.db.execute(parked, task.held())
