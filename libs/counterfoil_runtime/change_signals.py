"""Wakes the requests that wait for a ledger row to change. A signal carries only a topic."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from counterfoil_runtime.bus import Bus
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.subjects import change_signals_of

T = TypeVar("T")

_POLL_SECONDS = 2  # a signal is lost if its sender dies just after the commit


class ChangeSignals:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        bus.subscribe(change_signals_of(bus.service), self._receive)

    async def wake(self, topic: str) -> None:
        await self._bus.broadcast(change_signals_of(self._bus.service), topic.encode())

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
        """Calls `read` until its value is `ready` or the time is up, and returns the last value."""
        outside_transaction("Waiting")
        now = asyncio.get_running_loop().time
        end = now() + seconds
        with self.watching(topic) as woken:
            while not ready(value := await read()) and now() < end:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(end - now(), _POLL_SECONDS)):
                        await woken.wait()
                woken.clear()
        return value

    def _receive(self, topic: bytes) -> None:
        for woken in self._waiting.get(topic.decode(), ()):
            woken.set()
