"""Background loops that survive errors, and can be woken early."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from counterfoil_runtime.cancellation import is_cancelling, stray_cancellation_as_error
from counterfoil_runtime.telemetry import summary

log = logging.getLogger(__name__)


class Loop:
    """Calls `step` every so many seconds. A step may return a shorter wait for the next one."""

    def __init__(self, step: Callable[[], Awaitable[float | None]], seconds: float) -> None:
        self._step = step
        self._seconds = seconds
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            sooner: float | None = 1
            try:
                with stray_cancellation_as_error():
                    sooner = await self._step()
            except Exception as error:
                log.warning("%s failed: %s", self._step.__qualname__, summary(error))
            if is_cancelling():
                raise asyncio.CancelledError  # a driver raised its own error in its place
            with suppress(TimeoutError):
                wait = self._seconds if sooner is None else min(sooner, self._seconds)
                async with asyncio.timeout(wait):
                    await self._woken.wait()
