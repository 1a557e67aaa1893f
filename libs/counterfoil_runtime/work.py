"""What a handler is given: the caller, the ledger, and ways to publish events and start tasks."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic
from uuid import UUID

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Command, Event, Reply
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Blob
from counterfoil_runtime.bus import encode
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.metrics import OutcomeCounter
from counterfoil_runtime.outbox import OutgoingEvent
from counterfoil_runtime.parties import current_party
from counterfoil_runtime.runtime import Runtime, StateT
from counterfoil_runtime.telemetry import carrier


class Task(Model):
    """Leased work. The ledger stores its class name and fields, so a rename needs a migration."""


class Superseded(Exception):
    """A transaction can't commit: its message was handled already, or its lease was lost."""


class Context(Generic[StateT]):
    """What a handler or a task can use outside a transaction."""

    def __init__(self, runtime: Runtime[StateT], id: UUID, actor: Actor, sender: str) -> None:
        self.id = id
        self.actor = actor
        self.sender = sender
        """The service that NATS has authenticated as the message's sender."""
        self.reads: Db = runtime.ledger
        """The ledger, one statement at a time, without beginning a transaction."""
        self.objects = runtime.objects
        self.settings = runtime.settings
        self.until = runtime.change_signals.until
        self._runtime = runtime

    @property
    def state(self) -> StateT:
        """The value of the service's `setup` in this process."""
        return self._runtime.state

    @property
    def now(self) -> datetime:
        return self._runtime.clock()

    async def ask(
        self, command: Command[Reply], *, actor: Actor | None = None, id: UUID | None = None
    ) -> Reply:
        """Sends a command as this service, or for `actor`. One that writes needs a stable `id`."""
        return await self._runtime.ask(command, actor=actor, id=id, cause_id=self.id)


@dataclass
class Effects:
    """What a handler has asked for besides its statements. The `Committer` carries it out."""

    events: list[OutgoingEvent] = field(default_factory=list)
    task_rows: list[dict[str, object]] = field(default_factory=list)
    changed_topics: set[str] = field(default_factory=set)
    counts: list[tuple[OutcomeCounter, str]] = field(default_factory=list)
    keys_to_delete_on_rollback: list[str] = field(default_factory=list)


class Work(Context[StateT]):
    """One short transaction. It begins at the first use of `db`, and the runtime commits it."""

    def __init__(
        self, runtime: Runtime[StateT], id: UUID, actor: Actor, sender: str, db: Db
    ) -> None:
        super().__init__(runtime, id, actor, sender)
        self.db = db
        self.effects = Effects()

    def without_transaction(self) -> "Work[StateT]":
        """For a command that only reads before its slow steps. Its `db` is `reads`."""
        return Work(self._runtime, self.id, self.actor, self.sender, self.reads)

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
        self.effects.events.append(
            OutgoingEvent(id=id, subject=event.subject(), envelope=encode(envelope).decode())
        )

    def start(
        self,
        task: Task,
        *,
        at: datetime | None = None,
        key: str | None = None,
        party: str | None = None,
    ) -> None:
        """Queues `task` to run after the commit, or `at` a time.

        If a task of the same kind has this `key`, nothing is queued. The task waits in the current
        party's queue, unless it is given another `party`.
        """
        self.effects.task_rows.append(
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
        """After the commit, every `until(topic, ...)` in any replica reads again."""
        self.effects.changed_topics.add(str(topic))

    def count(self, counter: OutcomeCounter, outcome: str) -> None:
        """Counts after the commit, so that a refused or repeated command is not counted."""
        self.effects.counts.append((counter, outcome))

    def delete_on_rollback(self, *blobs: Blob) -> None:
        """Deletes these new objects of the service's bucket if the transaction rolls back."""
        self.effects.keys_to_delete_on_rollback += (blob.key for blob in blobs)
