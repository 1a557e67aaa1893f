"""Consumes one kind of event. A failed event is retried with delays, and then parked.

faststream's pull loop is not used because it can't start before the owner's stream exists, does not
notice a lost consumer, and lets one slow message hold up its whole batch.
"""

import asyncio
import hashlib
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import nats.errors
import sqlalchemy as sa
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig
from nats.js.errors import NotFoundError
from opentelemetry.trace import SpanKind
from pydantic import ValidationError
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Event
from counterfoil_contracts.values import Done
from counterfoil_runtime.cancellation import stray_cancellation_as_error
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.disk import is_full
from counterfoil_runtime.feature import EventHandler
from counterfoil_runtime.inbox import Deduplicator
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.metrics import timed
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.subjects import consumer_of, stream_of
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.telemetry import span, summary
from counterfoil_runtime.work import Task, Work

log = logging.getLogger(__name__)

TRIES = 6
AT_ONCE = 16
# A handler reports no progress, so it must end before JetStream delivers its message again.
_HANDLER_SECONDS = 20
_ACK_WAIT_SECONDS = 30


class Redeliver(Task):
    """A parked event. It holds the whole envelope, so a replay does not need the stream."""

    subject: str
    envelope: str


class DeliverToPlugin(Task):
    """An event for one plug-in's handlers, which can then neither undo nor delay the service's."""

    plugin: str
    subject: str
    envelope: str


class EventListener:
    def __init__(
        self,
        runtime: Runtime,
        deduplicator: Deduplicator,
        event: type[Event],
        handlers: Sequence[EventHandler[Any]],
        plugins: Mapping[str, Sequence[EventHandler[Any]]],
    ) -> None:
        if runtime.name not in event.listeners:
            raise RuntimeError(f"{runtime.name} is not among the listeners of {event.__name__}")
        self._runtime = runtime
        self._deduplicator = deduplicator
        self._event = event
        self._handlers = handlers
        self._plugins = plugins
        self._consumer = consumer_of(runtime.name, event)
        self._running: set[asyncio.Task[None]] = set()
        self.loop = Loop(self._listen, runtime.settings.sweep_seconds)
        runtime.bus.on_reconnect.append(self.loop.wake)

    async def handle(self, envelope: Envelope, plugin: str | None = None) -> None:
        """Runs the service's own handlers, or those of `plugin`, in one transaction."""
        event = self._event.model_validate(envelope.body)
        handle, scope = partial(self._dispatch, event, envelope), self._consumer
        if plugin:
            handle, scope = partial(_run, self._plugins[plugin], event), f"{scope}:{plugin}"
        name = self._event.__name__
        with (
            span(name, SpanKind.CONSUMER, parent=envelope.trace),
            timed("event", name),
            working_for(PartyContext(envelope.party or str(envelope.actor.id))),
            stray_cancellation_as_error(),
        ):
            async with asyncio.timeout(_HANDLER_SECONDS):
                await self._deduplicator.handle_once(
                    event, handle, Done, envelope=envelope, sender=event.owner, scope=scope
                )

    async def _dispatch(self, event: Event, envelope: Envelope, work: Work) -> Done:
        """The tasks commit with the inbox row, so an event that is there already starts none."""
        for plugin in self._plugins:
            delivery = DeliverToPlugin(
                plugin=plugin, subject=event.subject(), envelope=envelope.model_dump_json()
            )
            work.start(delivery, party=f"plugin:{plugin}")
        return await _run(self._handlers, event, work)

    async def _listen(self) -> float | None:
        """Declares the consumer, and pulls until a fetch times out, as it does for a lost one."""
        if not self._runtime.bus.connected:
            return None
        jetstream, stream = self._runtime.bus.jetstream(), stream_of(self._event.owner)
        config = ConsumerConfig(
            name=self._consumer,
            durable_name=self._consumer,
            filter_subject=self._event.subject(),
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=_ACK_WAIT_SECONDS,
            max_ack_pending=100_000,  # messages that wait for a retry count towards it
        )
        try:
            await jetstream.add_consumer(stream, config)  # this also updates changed settings
        except NotFoundError:
            return 1  # the owner has not made its stream yet
        pull = await jetstream.pull_subscribe_bind(self._consumer, stream)
        try:
            while True:
                if len(self._running) == AT_ONCE:
                    await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
                    continue
                # One at a time: a larger fetch waits to fill its batch.
                for message in await pull.fetch(1, self._runtime.settings.sweep_seconds):
                    task = self._runtime.spawn(self._receive(message))
                    self._running.add(task)
                    task.add_done_callback(self._running.discard)
        except TimeoutError:
            return 0
        finally:
            with suppress(nats.errors.Error):
                await pull.unsubscribe()

    async def _receive(self, message: Msg) -> None:
        envelope = None
        try:
            envelope = Envelope.model_validate_json(message.data)
            await self.handle(envelope)
        except Exception as error:
            tries = message.metadata.num_delivered
            log.warning("%s failed on try %d", self._event.__name__, tries, exc_info=error)
            may_retry = tries < TRIES or is_full(self._runtime.settings.data_folder)
            if may_retry and not isinstance(error, ValidationError):
                await message.nak(delay=self._runtime.settings.retry_delay(tries))
                return
            await self._park(message, envelope, error)
        await message.ack()

    async def _park(self, message: Msg, envelope: Envelope | None, error: Exception) -> None:
        parked = insert(tasks).values(
            id=new_id(),
            kind=Redeliver.__name__,
            key=hashlib.sha256(message.data).hexdigest(),
            body=Redeliver(subject=message.subject, envelope=message.data.decode(errors="replace")),
            trace=envelope.trace if envelope else {},
            error=f"{self._event.__name__}: {summary(error)}",
            parked_at=sa.func.now(),
        )
        await self._runtime.ledger.execute(parked.on_conflict_do_nothing())


async def _run(handlers: Sequence[EventHandler[Any]], event: Event, work: Work) -> Done:
    for handler in handlers:
        await handler(event, work)
    return Done()


async def deliver_to_plugin(
    listeners: Mapping[str, EventListener], task: DeliverToPlugin, lease: Lease
) -> None:
    await listeners[task.subject].handle(Envelope.model_validate_json(task.envelope), task.plugin)


async def redeliver(listeners: Mapping[str, EventListener], task: Redeliver, lease: Lease) -> None:
    await listeners[task.subject].handle(Envelope.model_validate_json(task.envelope))
