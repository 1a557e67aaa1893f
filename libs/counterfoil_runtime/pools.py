"""Bounded pools, shared fairly between parties."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import ParamSpec, TypeVar

from counterfoil_runtime.fair_share import BUSY_SECONDS, FairShare
from counterfoil_runtime.parties import QUEUE_LENGTH, current_party, queue_full

P = ParamSpec("P")
T = TypeVar("T")


class Pool:
    def __init__(self, slots: int, queue_length: float = QUEUE_LENGTH) -> None:
        self._shares = FairShare(slots)
        self._queue_length = queue_length
        self._waiting: dict[str, deque[asyncio.Event]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def would_refuse(self) -> bool:
        party = current_party()
        return party.refusable and len(self._waiting.get(party.name, ())) >= self._queue_length

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Waits for the current party's turn. A refusable request gets 429 if the wait is long."""
        if self.would_refuse():
            raise queue_full()
        party, turn = current_party(), asyncio.Event()
        self._waiting.setdefault(party.name, deque()).append(turn)
        try:
            self._grant()
            try:
                async with asyncio.timeout_at(party.wait_until if party.refusable else None):
                    await turn.wait()
            except TimeoutError:
                raise queue_full() from None
            yield
        finally:
            if not turn.is_set():
                self._waiting[party.name].remove(turn)
            self._shares.release(turn)
            self._grant()

    def _grant(self) -> None:
        for turn in self._shares.grant(self._waiting):
            turn.set()
        for party, turns in list(self._waiting.items()):
            while turns and turns[0].is_set():
                turns.popleft()
            if not turns:
                del self._waiting[party]
        if self._timer:
            self._timer.cancel()
        if self._waiting and self._shares.free:  # a running job may soon stop counting as busy
            self._timer = asyncio.get_running_loop().call_later(BUSY_SECONDS / 2, self._grant)


class ThreadPool(Pool):
    """For calls that release the GIL. Long work in pure Python belongs in `run_in_child`."""

    def __init__(self, slots: int, queue_length: float = QUEUE_LENGTH) -> None:
        super().__init__(slots, queue_length)
        self._threads = ThreadPoolExecutor(slots)

    async def run(self, call: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        async with self.slot():
            running = asyncio.wrap_future(self._threads.submit(call, *args, **options))
            try:
                return await asyncio.shield(running)
            except asyncio.CancelledError:
                await asyncio.wait([running])  # a thread can't be stopped, so its slot is not free
                raise
