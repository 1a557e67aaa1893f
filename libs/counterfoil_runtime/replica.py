"""One process of a service: wires the parts of this library together, and starts and stops them."""

import asyncio
import gc
import logging
import signal
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any

import sqlalchemy.exc
import uvloop

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Command, Reply
from counterfoil_contracts.operations import CheckHealth
from counterfoil_runtime import metrics, object_cleanup, operations
from counterfoil_runtime.backlog import Backlog
from counterfoil_runtime.clock import Clock, new_id, utc_now
from counterfoil_runtime.commands import Dispatcher
from counterfoil_runtime.commit import Committer
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.health import check_health
from counterfoil_runtime.inbox import Deduplicator
from counterfoil_runtime.listener import (
    TRIES,
    DeliverToPlugin,
    EventListener,
    Redeliver,
    deliver_to_plugin,
    redeliver,
)
from counterfoil_runtime.logs import start_logging
from counterfoil_runtime.migrate import migrate
from counterfoil_runtime.outbox import Outbox
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import start_tracing
from counterfoil_runtime.work import Work
from counterfoil_runtime.worker import Worker

log = logging.getLogger(__name__)


class Replica:
    def __init__(self, service: Service, settings: RuntimeSettings, clock: Clock = utc_now) -> None:
        self._service = service
        self.runtime = runtime = Runtime[Any](
            service.name, settings, clock, self._execute_own, self._begin_work
        )
        self.outbox = Outbox(runtime.ledger, runtime.bus, settings)

    async def _migrate(self) -> None:
        service = self._service
        ledger = self.runtime.ledger
        failures = await migrate(ledger, service.history, plugins=service.plugin_histories)
        for plugin in service.plugins:
            if plugin.history and plugin.history in failures:
                self.runtime.failed_plugins[plugin.name] = failures[plugin.history]

    def _wire_handlers(self) -> None:
        runtime, service = self.runtime, self._service
        working = (p for p in service.plugins if p.name not in runtime.failed_plugins)
        plugins = {plugin.name: Feature(plugin.features) for plugin in working}
        own = Feature([operations.feature, object_cleanup.feature, *service.features])
        handlers = Feature([own, *plugins.values()])
        bounded = {kind for kind, spec in handlers.task_specs.items() if spec.bounded}
        self._committer = committer = Committer(runtime, self.outbox, bounded)
        deduplicator = Deduplicator(runtime.ledger, committer)
        self.listeners = {
            event.subject(): EventListener(
                runtime,
                deduplicator,
                event,
                own.events[event],
                {
                    name: each.events[event]
                    for name, each in plugins.items()
                    if event in each.events
                },
            )
            for event in handlers.events
        }
        handlers.works(DeliverToPlugin, tries=TRIES)(partial(deliver_to_plugin, self.listeners))
        handlers.works(Redeliver, tries=1)(partial(redeliver, self.listeners))
        handlers.handles(CheckHealth)(partial(check_health, runtime, self.outbox.stream))
        self.worker = Worker(runtime, committer, handlers.task_specs)
        self._dispatcher = Dispatcher(runtime, deduplicator, handlers.commands)
        self._events = list(handlers.events)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Runtime]:
        runtime, service = self.runtime, self._service
        async with AsyncExitStack() as stack:
            stack.push_async_callback(runtime.ledger.close)
            await self._migrate()
            self._wire_handlers()
            stack.push_async_callback(runtime.bus.stop)
            runtime.state = service.setup and await stack.enter_async_context(
                service.setup(runtime)
            )
            stack.push_async_callback(self._stop_loops)
            await runtime.bus.start()
            await self.worker.schedule_periodic_jobs()
            self._start_loops()
            yield runtime

    async def _execute_own(self, command: Command[Reply], envelope: Envelope) -> Reply:
        return await self._dispatcher.execute(command, envelope, sender=self.runtime.name)

    def _begin_work(self) -> AbstractAsyncContextManager[Work]:
        name = self.runtime.name
        return self._committer.work(new_id(), Actor.service(name), name, None, {})

    def _start_loops(self) -> None:
        loops = [self.runtime.bus.heartbeats.loop, *self.outbox.loops, *self.worker.loops]
        loops += (listener.loop for listener in self.listeners.values())
        if metrics.EXPORTED:
            loops.append(Backlog(self.runtime.ledger, self.runtime.bus, self._events).loop)
        for loop in loops:
            self.runtime.spawn(loop.run())

    async def _stop_loops(self) -> None:
        await self.runtime.cancel_spawned()
        with suppress(sqlalchemy.exc.OperationalError):  # the leases then expire by themselves
            await self.worker.release_leases()


def serve(service: Service, settings: RuntimeSettings) -> None:
    """Runs the service until SIGTERM or SIGINT."""

    async def main() -> None:
        stop = asyncio.Event()
        async with Replica(service, settings).running():
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            gc.freeze()  # so that no collection, not even the one at exit, walks the modules
            gc.enable()
            log.info("serving")
            await stop.wait()

    start_logging(service.name)
    start_tracing(service.name)
    metrics.start_metrics(service.name)
    uvloop.run(main())
