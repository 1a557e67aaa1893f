"""Wakes whoever waits for a ledger row to change, in any replica. It carries no fact."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from counterfoil_runtime.bus import Bus
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.subjects import wakes_of

T = TypeVar("T")

_LOOK_AGAIN_SECONDS = 2  # a wake is lost if its sender dies just after the commit


class ChangeSignals:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        bus.overhear(wakes_of(bus.service), self._hear)

    async def wake(self, topic: str) -> None:
        await self._bus.hint(wakes_of(self._bus.service), topic.encode())

    @contextmanager
    def watching(self, topic: object) -> Iterator[asyncio.Event]:
        key, woken = str(topic), asyncio.Event()
        self._waiting[key].add(woken)
        try:
            yield woken
        finally:
            self._waiting[key].discard(woken)
            if not self._waiting[key]:
                del self._waiting[key]

    async def until(
        self,
        topic: object,
        read: Callable[[], Awaitable[T]],
        ready: Callable[[T], object],
        seconds: float,
    ) -> T:
        """What `read` gives once that is `ready`, or when the time is up."""
        outside_transaction("Waiting")
        now = asyncio.get_running_loop().time
        end = now() + seconds
        with self.watching(topic) as woken:
            while not ready(value := await read()) and now() < end:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(end - now(), _LOOK_AGAIN_SECONDS)):
                        await woken.wait()
                woken.clear()
        return value

    def _hear(self, topic: bytes) -> None:
        for woken in self._waiting.get(topic.decode(), ()):
            woken.set()
