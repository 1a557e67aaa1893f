"""Tells a slow answer from one that will never come.

NATS reports nothing when the replica that took a command dies, or when the command or its reply
is lost. So every second a replica broadcasts the ids of the commands that it is working on, and a
caller that gets no heartbeat sends its command again under the same id.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from uuid import UUID

from nats.errors import NoRespondersError

from counterfoil_runtime.loops import Loop
from counterfoil_runtime.subjects import heartbeats_for

T = TypeVar("T")

HEARTBEAT_SECONDS = 1.0
SILENCE_SECONDS = 5.0


class Heartbeats:
    def __init__(
        self, broadcast: Callable[[str, bytes], Awaitable[None]], is_connected: Callable[[], bool]
    ) -> None:
        self.loop = Loop(self._send, HEARTBEAT_SECONDS)
        self._broadcast = broadcast
        self._is_connected = is_connected
        self._answering: defaultdict[str, list[UUID]] = defaultdict(list)
        self._waiting: dict[asyncio.Timeout, UUID] = {}

    @contextmanager
    def answering(self, sender: str, id: UUID) -> Iterator[None]:
        self._answering[sender].append(id)
        try:
            yield
        finally:
            self._answering[sender].remove(id)

    async def reply_to(self, id: UUID, request: Callable[[], Awaitable[T]], seconds: float) -> T:
        """Repeats `request` after each silence. Raises `TimeoutError` if the outcome is unknown."""
        patience = SILENCE_SECONDS
        async with asyncio.timeout(seconds):
            while True:
                silence = asyncio.timeout(patience)
                self._waiting[silence] = id
                try:
                    async with silence:
                        return await request()
                except NoRespondersError:
                    if patience > SILENCE_SECONDS:  # a replica may have got an earlier try
                        raise TimeoutError from None
                    raise
                except TimeoutError:
                    # Two silences are long enough for NATS to restart.
                    bus_is_gone = patience > 2 * SILENCE_SECONDS and not self._is_connected()
                    if bus_is_gone or not silence.expired():
                        raise
                finally:
                    del self._waiting[silence]
                patience *= 2  # backs off, in case the owner is only overloaded

    async def _send(self) -> None:
        for sender, ids in list(self._answering.items()):
            if ids:
                await self._broadcast(heartbeats_for(sender), " ".join(map(str, ids)).encode())

    def receive(self, heartbeat: bytes) -> None:
        alive = set(map(UUID, heartbeat.decode().split()))
        later = asyncio.get_running_loop().time() + SILENCE_SECONDS
        for silence, id in self._waiting.items():
            if id in alive and not silence.expired():
                silence.reschedule(later)
