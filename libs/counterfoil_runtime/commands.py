"""Runs each command's handler, and answers with its reply or a refusal before the deadline."""

import asyncio
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, cast

import psycopg.errors
import sqlalchemy.exc
from opentelemetry.trace import SpanKind
from pydantic import ValidationError

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Answer, Envelope
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query, Reply
from counterfoil_contracts.refusals import (
    Forbidden,
    InternalError,
    InvalidRequest,
    Refusal,
)
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR, PATROL
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.bus import encode, outcome_unknown
from counterfoil_runtime.cancellation import stray_cancellation_as_error
from counterfoil_runtime.clock import utc_now
from counterfoil_runtime.disk import NO_ROOM, disk_full
from counterfoil_runtime.feature import Handler
from counterfoil_runtime.inbox import Deduplicator
from counterfoil_runtime.large_replies import pack
from counterfoil_runtime.metrics import timed
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.pools import Pool
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.telemetry import span, trace_id
from counterfoil_runtime.work import Work

log = logging.getLogger(__name__)

_HANDLERS_AT_ONCE = 1024


class Dispatcher:
    def __init__(
        self,
        runtime: Runtime,
        deduplicator: Deduplicator,
        handlers: Mapping[type[Command[Any]], Handler[Any, Any]],
    ) -> None:
        self._runtime = runtime
        self._deduplicator = deduplicator
        self._handlers = handlers
        self._pool = Pool(_HANDLERS_AT_ONCE, queue_length=math.inf)
        for kind in handlers:
            runtime.bus.serve(kind, partial(self._answer, kind))

    async def execute(self, command: Command[Reply], envelope: Envelope, sender: str) -> Reply:
        runtime, kind = self._runtime, type(command)
        # Our own command runs in its caller's slot, and a long poll is idle, so neither takes one.
        takes_slot = sender != runtime.name and command.patience() <= command.deadline_seconds

        async def handle(work: Work) -> Reply:
            command.authorize(work.actor)
            async with self._pool.slot() if takes_slot else nullcontext():
                return cast(Reply, await self._handlers[kind](command, work))

        with (
            span(kind.__name__, SpanKind.SERVER, parent=envelope.trace),
            timed("command", kind.__name__),
            working_for(_party_of(envelope)),
            as_refusals(),
        ):
            actor = envelope.actor
            if isinstance(command, Query):
                return await handle(Work(runtime, envelope.id, actor, sender, runtime.ledger))
            return await self._deduplicator.handle_once(
                command,
                handle,
                kind.reply_type(),
                envelope=envelope,
                sender=sender,
                scope=str(actor.id),
            )

    async def _answer(self, kind: type[Command[Any]], sender: str, payload: bytes) -> bytes | None:
        """The bytes to send back, or None if the caller has stopped waiting."""
        try:
            try:
                envelope = Envelope.model_validate_json(payload)
                command = kind.model_validate(envelope.body)
            except ValidationError as error:
                raise invalid(error.errors()) from None
            seconds = _seconds_left(envelope)
            if seconds is not None and seconds <= 0:
                return None
            _check_sender_may_act_as(sender, envelope.actor)
            with self._runtime.bus.heartbeats.answering(sender, envelope.id):
                async with asyncio.timeout(seconds):
                    answer = Answer(body=await self.execute(command, envelope, sender))
                    if isinstance(command, Query):
                        return await pack(answer, self._runtime.objects.transit)
                    return encode(answer)
        except TimeoutError:
            return None
        except Refusal as refusal:
            return Answer(problem=refusal.problem()).model_dump_json().encode()


def _seconds_left(envelope: Envelope) -> float | None:
    return (envelope.deadline - utc_now()).total_seconds() if envelope.deadline else None


def _party_of(envelope: Envelope) -> PartyContext:
    """A refusable command may spend half its time in queues. The rest is for its handler."""
    party = PartyContext(envelope.party or str(envelope.actor.id), envelope.refusable)
    if (seconds := _seconds_left(envelope)) is not None:
        party.wait_until = asyncio.get_running_loop().time() + seconds / 2
    return party


@contextmanager
def as_refusals(but: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turns any failure into a refusal, so that no caller has to wait for a time-out."""
    try:
        with stray_cancellation_as_error():
            yield
    except Refusal:
        raise
    except but:
        raise
    except sqlalchemy.exc.DataError as error:
        raise InvalidRequest(
            Text(
                "A value can't be stored: text holds a NUL character, or a number is out of range."
            )
        ) from error
    except (sqlalchemy.exc.OperationalError, sqlalchemy.exc.TimeoutError) as error:
        log.warning("the ledger did not answer", exc_info=error)
        # The connection may have broken after the commit, so the outcome is unknown.
        raise outcome_unknown(
            Text("The database's disk is full.")
            if isinstance(error.__cause__, psycopg.errors.DiskFull)
            else Text("The database did not answer.")
        ) from error
    except Exception as error:
        log.exception("a handler failed")
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise disk_full() from error
        raise InternalError(
            Text(
                "Something failed on our side. The logs have it under the trace {trace_id}.",
                trace_id=trace_id(),
            )
        ) from error


def _check_sender_may_act_as(sender: str, actor: Actor) -> None:
    """Only the gateway vouches for a person. Requests from the patrol carry no roles."""
    if sender == GATEWAY or actor == Actor.service(sender):
        return
    relays = sender == ORCHESTRATOR or (sender == PATROL and not actor.roles)
    if not (relays and actor.kind == "relayed"):
        raise Forbidden(Text("{service} may not speak for this actor.", service=sender))
