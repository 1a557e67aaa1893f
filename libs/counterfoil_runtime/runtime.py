"""What a service's own code can use: its ledger, its buckets, the bus and the clock."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from typing import Any, Generic
from uuid import UUID

from typing_extensions import TypeVar

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Command, Query, Reply
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.change_signals import ChangeSignals
from counterfoil_runtime.clock import Clock, new_id
from counterfoil_runtime.ledger import Ledger
from counterfoil_runtime.objects import Objects
from counterfoil_runtime.parties import current_party
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import carrier

log = logging.getLogger(__name__)

StateT = TypeVar("StateT", default=Any)


class Runtime(Generic[StateT]):
    """A service's `setup` is given this. Handlers reach it through their `Context`."""

    state: StateT
    """The value of the service's `setup`."""

    def __init__(
        self,
        name: str,
        settings: RuntimeSettings,
        clock: Clock,
        execute_own: Callable[[Command[Any], Envelope], Awaitable[Any]],
        begin_work: Callable[[], AbstractAsyncContextManager[Any]],
    ) -> None:
        self.name = name
        self.settings = settings
        self.clock = clock
        self.ledger = Ledger(
            settings.database_url.get_secret_value(), settings.database_connections
        )
        self.objects = Objects(name, settings)
        self.bus = Bus(name, settings.nats_url.get_secret_value(), self.objects.transit)
        self.change_signals = ChangeSignals(self.bus)
        self.begin_work = begin_work
        """Gives a `Work` that commits at the end of the block, for code outside any handler."""
        self.failed_plugins: dict[str, str] = {}
        """By name, why a plug-in's migrations failed. Its features are not run."""
        self._execute_own = execute_own
        self._background: set[asyncio.Task[None]] = set()

    async def ask(
        self,
        command: Command[Reply],
        *,
        actor: Actor | None = None,
        id: UUID | None = None,
        cause_id: UUID | None = None,
    ) -> Reply:
        """Returns the owner's reply, or raises its refusal. Our own commands skip the bus."""
        party = current_party()
        envelope = Envelope(
            id=id or new_id(),
            cause_id=cause_id,
            actor=actor or Actor.service(self.name),
            party=party.name,
            refusable=party.refusable,
            trace=carrier(),
            body=None,
        )
        send = self._execute_own if command.addressee() == self.name else self.bus.ask
        reply: Reply = await send(command, envelope)
        if not isinstance(command, Query):
            party.refusable = False  # a later 429 would wrongly say that nothing happened
        return reply

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs `coroutine` until the replica stops. Use leased work for what has to finish."""
        task = asyncio.create_task(coroutine)
        self._background.add(task)
        task.add_done_callback(self._on_done)
        return task

    async def cancel_spawned(self) -> None:
        while self._background:
            for task in self._background:
                task.cancel()
            await asyncio.wait(self._background, timeout=1)

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("a background task failed", exc_info=error)
