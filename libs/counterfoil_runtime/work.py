"""What a handler is given: who asks, the ledger, and ways to say what should follow."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING, Any, Generic
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import to_json
from typing_extensions import TypeVar

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Command, Event, Model, Reply
from counterfoil_contracts.refusals import Unavailable
from counterfoil_contracts.values import Blob
from counterfoil_runtime.bus import encode
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.ledger import Db, insert_json
from counterfoil_runtime.metrics import Tally
from counterfoil_runtime.outbox import Outgoing
from counterfoil_runtime.parties import current_party, queue_full
from counterfoil_runtime.tables import outbox, tasks
from counterfoil_runtime.task_queue import IS_FULL
from counterfoil_runtime.telemetry import carrier

if TYPE_CHECKING:
    from counterfoil_runtime.runtime import Runtime

State = TypeVar("State", default=Any)


class Task(Model):
    """Leased work. Its class's name and its fields are stored, so both are part of the format."""


class Context(Generic[State]):
    """What is at hand outside a transaction."""

    def __init__(self, runtime: "Runtime[State]", id: UUID, actor: Actor, sender: str) -> None:
        self.id = id
        self.actor = actor
        self.sender = sender
        """The service that NATS has authenticated as the message's sender."""
        self.reads: Db = runtime.ledger
        """The ledger, one statement at a time, without beginning a transaction."""
        self.objects = runtime.objects
        self.until = runtime.change_signals.until
        self._runtime = runtime

    @property
    def state(self) -> State:
        """What the service's `setup` has made for this process."""
        return self._runtime.state

    @property
    def now(self) -> datetime:
        return self._runtime.clock()

    async def ask(
        self, command: Command[Reply], *, actor: Actor | None = None, id: UUID | None = None
    ) -> Reply:
        """Sends a command as this service, or for `actor`. Give one that writes a stable `id`."""
        return await self._runtime.ask(command, actor=actor, id=id, cause_id=self.id)


class Work(Context[State]):
    """One short transaction. It begins at the first use of `db`, and the runtime commits it."""

    def __init__(
        self, runtime: "Runtime[State]", id: UUID, actor: Actor, sender: str, db: Db
    ) -> None:
        super().__init__(runtime, id, actor, sender)
        self.db = db
        self._events: list[Outgoing] = []
        self._tasks: list[dict[str, object]] = []
        self._topics: set[str] = set()
        self._counted: list[tuple[Tally, str]] = []
        self._uncommitted: list[str] = []

    def publish(self, event: Event) -> None:
        if event.owner != self._runtime.name:
            raise RuntimeError(f"only {event.owner} publishes {type(event).__name__}")
        id = new_id()
        envelope = Envelope(
            id=id,
            cause_id=self.id,
            actor=self.actor,
            party=current_party().name,
            trace=carrier(),
            body=event,
        )
        self._events.append(
            Outgoing(id=id, subject=event.subject(), envelope=encode(envelope).decode())
        )

    def start(
        self,
        task: Task,
        *,
        at: datetime | None = None,
        key: str | None = None,
        party: str | None = None,
    ) -> None:
        """Leases `task` once this commits, or `at` a time. A `key` in use starts nothing.

        The task waits in the current party's queue, unless it is given another `party`.
        """
        self._tasks.append(
            {
                "id": new_id(),
                "kind": type(task).__name__,
                "key": key,
                "party": party or current_party().name,
                "body": task,
                "trace": carrier(),
                "due_at": at or "now",
            }
        )

    def wake(self, topic: object) -> None:
        """Once this commits, whoever is in `until(topic, ...)` reads again."""
        self._topics.add(str(topic))

    def count(self, tally: Tally, outcome: str) -> None:
        """Counts once this commits, so that neither a refusal nor a repeat does."""
        self._counted.append((tally, outcome))

    def delete_on_rollback(self, *blobs: Blob) -> None:
        """For objects just written to the service's bucket, which a refusal or a repeat leaves."""
        self._uncommitted += (blob.key for blob in blobs)


class Superseded(Exception):
    """The transaction's guard found no row: its message is handled already, or its lease lost."""


_EVENTS = insert_json(outbox, "events", "id", "subject", "envelope").cte("events")
_TASKS = (
    insert_json(tasks, "tasks", "id", "kind", "key", "party", "body", "trace", "due_at")
    .on_conflict_do_nothing()
    .cte("started")
)


Guard = sa.Insert | sa.Update | sa.Delete


@cache
def _closing(guard: Guard, events: bool, tasks: bool) -> sa.Executable:
    """A transaction's last statement: the guard, and what follows, in one round trip."""
    return guard.returning(sa.true()).add_cte(*compress((_EVENTS, _TASKS), (events, tasks)))


async def _require_room(runtime: "Runtime[State]", work: Work[State]) -> None:
    """Transactions don't see each other's tasks, so a queue may run over by a few."""
    for kind, party in {(str(task["kind"]), task["party"]) for task in work._tasks}:
        bounded = runtime.handlers.task_specs[kind].bounded
        if bounded and await work.db.value(IS_FULL, {"kind": kind, "party": party}):
            raise queue_full()


@asynccontextmanager
async def committing(
    runtime: "Runtime[State]",
    id: UUID,
    actor: Actor,
    sender: str,
    guard: Guard,
    parameters: Mapping[str, object],
) -> AsyncIterator[Work[State]]:
    """Commits the block's work if `guard` touches a row.

    `parameters` are read when the block has ended.
    """
    transaction = runtime.ledger.transaction()
    work = Work(runtime, id, actor, sender, transaction)
    try:
        yield work
        if current_party().refusable:
            await _require_room(runtime, work)
        follows = {"events": to_json(work._events).decode(), "tasks": to_json(work._tasks).decode()}
        closing = _closing(guard, bool(work._events), bool(work._tasks))
        if not await transaction.value(closing, {**parameters, **follows}):
            raise Superseded
        work._uncommitted.clear()  # a commit that fails may still have happened
        await transaction.commit()
    finally:
        await transaction.close()
        with suppress(Unavailable):  # the hourly chore finds what is left
            for key in work._uncommitted:
                await runtime.objects.own.delete(key)
    if work._events:
        runtime.outbox.send(work._events)
    if work._tasks:
        runtime.worker.poke()
    for tally, outcome in work._counted:
        tally.count(outcome)
    for topic in work._topics:
        await runtime.change_signals.wake(topic)
