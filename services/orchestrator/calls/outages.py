"""Carries a run over a restart of one of our services or servers."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from counterfoil_contracts.refusals import Refusal, TimedOut, Unavailable
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.work import Superseded

T = TypeVar("T")


class TryAgain(Exception):
    """Ends this try of a run or a call. The next goes on from the records, under the same ids."""


OUTAGES: tuple[type[Refusal], ...] = (Unavailable, TimedOut)
END_THE_TRY = (Superseded, TryAgain)


async def wait_out(
    attempt: Callable[[], Awaitable[T]],
    seconds: float,
    outages: tuple[type[Refusal], ...] = OUTAGES,
) -> T:
    """Repeats the attempt for `seconds`, while it meets one of these outages."""
    end = time.monotonic() + seconds
    while True:
        try:
            with as_refusals(but=END_THE_TRY):
                return await attempt()
        except outages:
            if time.monotonic() >= end:
                raise
        await asyncio.sleep(1)
