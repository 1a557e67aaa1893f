"""Waits by polling, so that the wait survives a restart of the service that is asked."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from counterfoil_contracts.messages import Command
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import TimedOut, Unavailable
from download_gateway.http.caller import Caller

M = TypeVar("M", bound=Model)

WAIT_SECONDS = 300
_SLICE_SECONDS = 3
_OUTAGE_SECONDS = 60


async def awaited(
    caller: Caller,
    query: Callable[[float], Command[M]],
    done: Callable[[M], bool],
    seconds: float = WAIT_SECONDS,
) -> M:
    """The reply once it is `done`, or after `seconds`. A long outage raises its refusal."""
    answered_at = time.monotonic()
    end = answered_at + seconds
    while True:
        try:
            reply = await caller.ask(query(max(min(end - time.monotonic(), _SLICE_SECONDS), 0)))
        except (TimedOut, Unavailable):
            if time.monotonic() >= min(end, answered_at + _OUTAGE_SECONDS):
                raise
            await asyncio.sleep(0.25)
        else:
            if done(reply) or (answered_at := time.monotonic()) >= end:
                return reply
