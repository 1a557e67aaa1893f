"""One replica of one service: the parts of the runtime, wired together."""

import asyncio
import gc
import logging
import math
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, Generic, Self
from uuid import UUID

import sqlalchemy.exc
import uvloop

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Command, Query, Reply
from counterfoil_runtime import commands, metrics, object_cleanup, operations
from counterfoil_runtime.backlog import Backlog
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.change_signals import ChangeSignals
from counterfoil_runtime.clock import Clock, new_id, utc_now
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Ledger
from counterfoil_runtime.listener import Listener
from counterfoil_runtime.logs import start_logging
from counterfoil_runtime.migrate import migrate
from counterfoil_runtime.objects import Objects
from counterfoil_runtime.outbox import Outbox
from counterfoil_runtime.parties import current_party
from counterfoil_runtime.pools import Pool
from counterfoil_runtime.service import Service
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import carrier, start_tracing
from counterfoil_runtime.work import State
from counterfoil_runtime.worker import Worker

log = logging.getLogger(__name__)

_HANDLERS_AT_ONCE = 1024


class Runtime(Generic[State]):
    state: State

    def __init__(self, service: Service, settings: RuntimeSettings, clock: Clock = utc_now) -> None:
        self.name = service.name
        self.settings = settings
        self.clock = clock
        self.handlers = Feature([operations.feature, object_cleanup.feature, *service.features])
        self.ledger = Ledger(
            settings.database_url.get_secret_value(), settings.database_connections
        )
        self.objects = Objects(service.name, settings)
        self.bus = Bus(service.name, settings.nats_url.get_secret_value())
        self.change_signals = ChangeSignals(self.bus)
        self.outbox = Outbox(self.ledger, self.bus, settings)
        self.handler_pool = Pool(_HANDLERS_AT_ONCE, queue_length=math.inf)
        self.worker = Worker(self)
        self.listeners = {event.subject(): Listener(self, event) for event in self.handlers.events}
        self._service = service
        self._background: set[asyncio.Task[None]] = set()
        for command in self.handlers.commands:
            self.bus.serve(command, partial(commands.answer, self, command))

    async def ask(
        self,
        command: Command[Reply],
        *,
        actor: Actor | None = None,
        id: UUID | None = None,
        cause_id: UUID | None = None,
    ) -> Reply:
        """The owner's reply, or its refusal raised. A service's own commands skip the bus."""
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
        if command.addressee() == self.name:
            reply = await commands.execute(self, command, envelope, self.name)
        else:
            reply = await self.bus.ask(command, envelope)
        if not isinstance(command, Query):
            party.refusable = False  # from here on, "nothing happened" would be untrue
        return reply

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs `coroutine` until it ends or the replica stops. What must happen is leased work."""
        task = asyncio.create_task(coroutine)
        self._background.add(task)
        task.add_done_callback(self._ended)
        return task

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.ledger.close)
            await migrate(self.ledger, self._service.history, *self._service.plugin_histories)
            stack.push_async_callback(self.bus.stop)
            self.state = None  # type: ignore[assignment]
            if self._service.setup:
                self.state = await stack.enter_async_context(self._service.setup(self))
            stack.push_async_callback(self._stop_background)
            await self.bus.start()
            await self.worker.schedule_chores()
            listening = (listener.loop for listener in self.listeners.values())
            for loop in (
                self.bus.heartbeats.loop,
                *self.outbox.loops,
                *self.worker.loops,
                *listening,
            ):
                self.spawn(loop.run())
            if metrics.EXPORTED:
                self.spawn(Backlog(self).loop.run())
            yield self

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("a background task failed", exc_info=error)

    async def _stop_background(self) -> None:
        while self._background:
            for task in self._background:
                task.cancel()
            await asyncio.wait(self._background, timeout=1)
        with suppress(sqlalchemy.exc.OperationalError):  # then the leases simply expire
            await self.worker.hand_back()


def serve(service: Service, settings: RuntimeSettings) -> None:
    """Runs the service until SIGTERM or SIGINT."""

    async def main() -> None:
        stop = asyncio.Event()
        async with Runtime[Any](service, settings).running():
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            gc.freeze()  # no collection need walk the modules, and neither does the exit
            gc.enable()
            log.info("serving")
            await stop.wait()

    start_logging(service.name)
    start_tracing(service.name)
    metrics.start_metrics(service.name)
    uvloop.run(main())
