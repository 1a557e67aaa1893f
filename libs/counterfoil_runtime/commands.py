"""Answers commands: each with its reply or a refusal, and none after its deadline."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, cast

import psycopg.errors
import sqlalchemy.exc
from opentelemetry.trace import SpanKind
from pydantic import ValidationError

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import Answer, Envelope
from counterfoil_contracts.messages import Command, Query, Reply
from counterfoil_contracts.refusals import (
    Forbidden,
    InternalError,
    InvalidRequest,
    Refusal,
    TimedOut,
    Unavailable,
)
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR, PATROL
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.bus import encode
from counterfoil_runtime.clock import utc_now
from counterfoil_runtime.disk import DISK_FULL, NO_ROOM
from counterfoil_runtime.inbox import handle_once
from counterfoil_runtime.metrics import timed
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.telemetry import span, trace_id
from counterfoil_runtime.work import Work

if TYPE_CHECKING:
    from counterfoil_runtime.runtime import Runtime

log = logging.getLogger(__name__)


async def answer(
    runtime: "Runtime", kind: type[Command[Any]], sender: str, payload: bytes
) -> bytes | None:
    """The bytes to send back, or None if the caller has stopped waiting."""
    try:
        try:
            envelope = Envelope.model_validate_json(payload)
            command = kind.model_validate(envelope.body)
        except ValidationError as error:
            raise invalid(error.errors()) from None
        seconds = (envelope.deadline - utc_now()).total_seconds() if envelope.deadline else None
        if seconds is not None and seconds <= 0:
            return None
        _check_standing(sender, envelope.actor)
        with runtime.bus.heartbeats.answering(sender, envelope.id):
            async with asyncio.timeout(seconds):
                return encode(Answer(body=await execute(runtime, command, envelope, sender)))
    except TimeoutError:
        return None
    except Refusal as refusal:
        return Answer(problem=refusal.problem()).model_dump_json().encode()


async def execute(
    runtime: "Runtime", command: Command[Reply], envelope: Envelope, sender: str
) -> Reply:
    kind = type(command)
    name = kind.__name__
    # A service's own command runs in its caller's turn, and a query that waits is idle.
    takes_turn = sender != runtime.name and command.patience() <= command.deadline_seconds

    async def handle(work: Work) -> Reply:
        command.authorize(work.actor)
        async with runtime.handler_pool.slot() if takes_turn else nullcontext():
            return cast(Reply, await runtime.handlers.commands[kind](command, work))

    with (
        span(name, SpanKind.SERVER, parent=envelope.trace),
        timed("command", name),
        working_for(_party_of(envelope)),
        as_refusals(),
    ):
        if isinstance(command, Query):
            work = Work(runtime, envelope.id, envelope.actor, sender, runtime.ledger)
            return await handle(work)
        scope = str(envelope.actor.id)
        return await handle_once(
            runtime,
            command,
            handle,
            kind.reply_type(),
            envelope=envelope,
            sender=sender,
            scope=scope,
        )


def _party_of(envelope: Envelope) -> PartyContext:
    """A refusable command may spend half its time in queues, so that the rest is enough to work."""
    party = PartyContext(envelope.party or str(envelope.actor.id), envelope.refusable)
    if envelope.deadline:
        seconds = (envelope.deadline - utc_now()).total_seconds()
        party.wait_until = asyncio.get_running_loop().time() + seconds / 2
    return party


@contextmanager
def as_refusals(but: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turns any failure into a refusal, so that no caller has to wait for a time-out."""
    try:
        yield
    except Refusal:
        raise
    except but:
        raise
    except sqlalchemy.exc.DataError as error:
        raise InvalidRequest(
            "A value can't be stored: text holds a NUL character, or a number is out of range."
        ) from error
    except (sqlalchemy.exc.OperationalError, sqlalchemy.exc.TimeoutError) as error:
        log.warning("the ledger did not answer", exc_info=error)
        is_full = isinstance(error.__cause__, psycopg.errors.DiskFull)
        cause = "The database's disk is full." if is_full else "The database did not answer."
        # The connection may have broken after the commit, so the outcome is unknown.
        raise TimedOut(f"{cause} Repeat the request with the same Idempotency-Key.") from error
    except Exception as error:
        log.exception("a handler failed")
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise Unavailable(f"{DISK_FULL} Try again once there is room.") from error
        raise InternalError(
            f"Something failed on our side. The logs have it under the trace {trace_id()}."
        ) from error


def _check_standing(sender: str, actor: Actor) -> None:
    """Only the gateway asserts a person. The patrol's word is good for no role."""
    if sender == GATEWAY or actor == Actor.service(sender):
        return
    relays = sender == ORCHESTRATOR or (sender == PATROL and not actor.roles)
    if not (relays and actor.kind == "relayed"):
        raise Forbidden(f"{sender} may not speak for this actor.")
