"""Background loops that outlive their errors, and can be told to look again now."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from counterfoil_runtime.telemetry import summary

log = logging.getLogger(__name__)


class Loop:
    """Runs `turn` every so many seconds. A turn may return a shorter wait for the next one."""

    def __init__(self, turn: Callable[[], Awaitable[float | None]], seconds: float) -> None:
        self._turn = turn
        self._seconds = seconds
        self._poked = asyncio.Event()

    def poke(self) -> None:
        self._poked.set()

    async def run(self) -> None:
        while True:
            self._poked.clear()
            sooner: float | None = 1
            try:
                sooner = await self._turn()
            except Exception as error:
                log.warning("%s failed: %s", self._turn.__qualname__, summary(error))
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # a driver has turned it into an error of its own
            with suppress(TimeoutError):
                wait = self._seconds if sooner is None else min(sooner, self._seconds)
                async with asyncio.timeout(wait):
                    await self._poked.wait()
