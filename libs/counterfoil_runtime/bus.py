"""A service's connection to NATS. Handlers never see a type of the broker's."""

import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

import nats.errors
from faststream.nats import NatsBroker
from faststream.nats.message import NatsMessage
from nats.aio.client import Client
from nats.js import JetStreamContext

from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES, Envelope
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Reply
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal, TimedOut, TooLarge, Unavailable
from counterfoil_runtime.clock import new_id, utc_now
from counterfoil_runtime.heartbeats import Heartbeats
from counterfoil_runtime.large_replies import unpack
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.objects import Bucket
from counterfoil_runtime.subjects import heartbeats_for, inbox_of, stream_of
from counterfoil_runtime.telemetry import summary

log = logging.getLogger(__name__)

# faststream's limit ignores parties, so one party's waiting queries could use it up. It is set too
# high to matter, and the dispatcher shares out the handlers.
_CALLS_AT_ONCE = 1_000_000


def encode(message: Model) -> bytes:
    """Refuses a message well below NATS's own limit, at which NATS drops the connection."""
    encoded = message.model_dump_json().encode()
    if len(encoded) > MAX_MESSAGE_BYTES:
        raise TooLarge(
            Text(
                "The message has {size:number} bytes, and the limit is {limit:number}. "
                "Send less at once, or ask for a smaller page.",
                size=len(encoded),
                limit=MAX_MESSAGE_BYTES,
            )
        )
    return encoded


def outcome_unknown(cause: Text) -> TimedOut:
    return TimedOut(Text("{cause} Repeat the request with the same Idempotency-Key.", cause=cause))


class StreamPosition(NamedTuple):
    stream_seq: int
    connection_id: UUID


class Bus:
    def __init__(self, service: str, urls: str, transit: Bucket) -> None:
        self.service = service
        self._transit = transit
        self.on_reconnect: list[Callable[[], None]] = []
        self._connection_id = new_id()
        self._client: Client | None = None
        self._broker = NatsBroker(
            urls.split(","),
            name=service,
            inbox_prefix=inbox_of(service),
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=10,
            reconnected_cb=self._reconnected,
            error_cb=self._failed,
            graceful_timeout=2,
            logger=None,
            apply_types=False,
        )
        self.heartbeats = Heartbeats(self.broadcast, is_connected=lambda: self.connected)
        self.subscribe(heartbeats_for(service), self.heartbeats.receive)

    async def start(self) -> None:
        self._client = await self._broker.connect()
        await self._broker.start()
        await self._client.flush()

    async def stop(self) -> None:
        try:
            await self._broker.stop()
        except nats.errors.Error:  # draining needs a server
            await self._broker.connection.close()

    @property
    def connected(self) -> bool:
        return self._client is not None and self._client.is_connected

    def jetstream(self) -> JetStreamContext:
        return self._broker.connection.jetstream()

    async def ask(self, command: Command[Reply], envelope: Envelope) -> Reply:
        outside_transaction("A command to another service")
        owner, name = command.addressee(), type(command).__name__
        if self.service not in command.senders:
            # NATS would drop the command silently, which looks like a time-out.
            raise RuntimeError(f"{self.service} is not among the senders of {name}")
        if not self.connected:
            raise Unavailable(Text("The message bus is out of reach. Try again in a moment."))
        seconds = command.patience()
        deadline = utc_now() + timedelta(seconds=seconds)
        envelope = envelope.model_copy(update={"deadline": deadline, "body": command})
        subject = command.subject(owner, self.service)
        request = partial(self._broker.request, encode(envelope), subject, timeout=seconds)
        try:
            reply = await self.heartbeats.reply_to(envelope.id, request, seconds)
        except nats.errors.NoRespondersError:
            raise Unavailable(
                Text("{service} is not running, so nothing happened. Try again.", service=owner)
            ) from None
        except (nats.errors.Error, TimeoutError):
            raise outcome_unknown(
                Text("{service} did not answer in time.", service=owner)
                if self.connected
                else Text("The message bus did not answer in time.")
            ) from None
        answer = await unpack(reply.body, self._transit)
        if answer.problem:
            raise Refusal.of(answer.problem)
        return command.reply_type().model_validate(answer.body)

    def serve(
        self, command: type[Command[Any]], answer: Callable[[str, bytes], Awaitable[bytes | None]]
    ) -> None:
        """Answers `command` in this service's queue group. `answer` is given the sender."""

        async def receive(message: NatsMessage) -> None:
            sender = message.raw_message.subject.rpartition(".")[2]
            # The caller chooses where the reply goes, and could name one of our event subjects.
            if not message.reply_to.startswith(f"{inbox_of(sender)}."):
                log.warning("dropped %s: its reply subject is not %s's", command.__name__, sender)
            elif (reply := await answer(sender, message.body)) is not None:
                await self._broker.connection.publish(message.reply_to, reply)

        self._broker.subscriber(
            command.subject(self.service, "*"),
            queue=self.service,
            max_workers=_CALLS_AT_ONCE,
            decoder=_undecoded,
            no_reply=True,
        )(receive)

    async def publish(self, subject: str, envelope: bytes) -> StreamPosition:
        # Naming the stream is what makes the server acknowledge.
        ack = await self._broker.publish(
            envelope, subject, stream=stream_of(self.service), timeout=5
        )
        return StreamPosition(ack.seq, self._connection_id)

    def subscribe(self, subject: str, callback: Callable[[bytes], None]) -> None:
        """Receives the subject's broadcasts in this replica."""

        async def receive(message: NatsMessage) -> None:
            callback(message.body)

        self._broker.subscriber(subject, decoder=_undecoded, no_reply=True)(receive)

    async def broadcast(self, subject: str, payload: bytes) -> None:
        """Sends to every subscribed replica. Nothing is acknowledged, so it may be lost."""
        if self.connected:
            await self._broker.connection.publish(subject, payload)

    async def _reconnected(self) -> None:
        log.info("reconnected to NATS")
        self._connection_id = new_id()
        for callback in self.on_reconnect:
            callback()

    async def _failed(self, error: Exception) -> None:
        log.warning("NATS: %s", summary(error))


async def _undecoded(message: Any) -> Any:
    """The dispatcher decodes. faststream would drop a malformed message without a reply."""
    return message
