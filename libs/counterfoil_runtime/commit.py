"""Commits a `Work`: its statements, its events and its tasks, in one transaction."""

from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cache
from itertools import compress
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import to_json

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.refusals import Unavailable
from counterfoil_runtime import tables
from counterfoil_runtime.ledger import insert_json
from counterfoil_runtime.outbox import Outbox
from counterfoil_runtime.parties import current_party, queue_full
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.task_queue import IS_FULL
from counterfoil_runtime.work import Effects, Superseded, Work

Guard = sa.Insert | sa.Update | sa.Delete
"""A statement that has to touch a row: the insert into the inbox, or the check of a lease."""

_EVENTS = insert_json(tables.outbox, "events", "id", "subject", "envelope").cte("events")
_TASKS = (
    insert_json(tables.tasks, "tasks", "id", "kind", "key", "party", "body", "trace", "due_at")
    .on_conflict_do_nothing()
    .cte("started")
)


@cache
def _last_statement(guard: Guard | None, events: bool, tasks: bool) -> sa.Executable:
    """The guard and the inserts of the events and tasks, in one round trip."""
    statement = sa.select(sa.true()) if guard is None else guard.returning(sa.true())
    return statement.add_cte(*compress((_EVENTS, _TASKS), (events, tasks)))


class Committer:
    def __init__(self, runtime: Runtime, outbox: Outbox, bounded_kinds: Collection[str]) -> None:
        self.on_new_tasks: list[Callable[[], None]] = []
        self._runtime = runtime
        self._outbox = outbox
        self._bounded_kinds = bounded_kinds

    @asynccontextmanager
    async def work(
        self,
        id: UUID,
        actor: Actor,
        sender: str,
        guard: Guard | None,
        parameters: Mapping[str, object],
    ) -> AsyncIterator[Work]:
        """Commits the block's work if `guard` touches a row, and raises `Superseded` otherwise.

        The guard's `parameters` are read after the block, so the block may add to them.
        """
        transaction = self._runtime.ledger.transaction()
        work = Work(self._runtime, id, actor, sender, transaction)
        effects = work.effects
        try:
            yield work
            if current_party().refusable:
                await self._refuse_if_queue_full(work)
            events, tasks = effects.events, effects.task_rows
            rows = {"events": to_json(events).decode(), "tasks": to_json(tasks).decode()}
            last = _last_statement(guard, bool(events), bool(tasks))
            if not await transaction.value(last, {**parameters, **rows}):
                raise Superseded
            effects.keys_to_delete_on_rollback.clear()  # a commit that fails may have happened
            await transaction.commit()
        finally:
            await transaction.close()
            with suppress(Unavailable):  # the hourly cleanup deletes what is left
                for key in effects.keys_to_delete_on_rollback:
                    await work.objects.own.delete(key)
        await self._after_commit(effects)

    async def _refuse_if_queue_full(self, work: Work) -> None:
        """Transactions don't see each other's tasks, so a queue may exceed its length by a few."""
        for kind, party in {(row["kind"], row["party"]) for row in work.effects.task_rows}:
            queue = {"kind": kind, "party": party}
            if kind in self._bounded_kinds and await work.db.value(IS_FULL, queue):
                raise queue_full()

    async def _after_commit(self, effects: Effects) -> None:
        if effects.events:
            self._outbox.send(effects.events)
        if effects.task_rows:
            for callback in self.on_new_tasks:
                callback()
        for counter, outcome in effects.counts:
            counter.count(outcome)
        for topic in effects.changed_topics:
            await self._runtime.change_signals.wake(topic)
