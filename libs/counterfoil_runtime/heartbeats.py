"""Tells a slow answer from one that will never come.

NATS says nothing when the replica that took a command dies, or when it loses the command or the
reply itself. So a replica names the commands that it is working on, every second, and a caller
that hears nothing sends its command again under the same id.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar
from uuid import UUID

from nats.errors import NoRespondersError

from counterfoil_runtime.loops import Loop
from counterfoil_runtime.subjects import pulses_for

if TYPE_CHECKING:
    from counterfoil_runtime.bus import Bus

T = TypeVar("T")

PULSE_SECONDS = 1.0
SILENCE_SECONDS = 5.0


class Heartbeats:
    def __init__(self, bus: "Bus") -> None:
        self.loop = Loop(self._send, PULSE_SECONDS)
        self._bus = bus
        self._answering: defaultdict[str, list[UUID]] = defaultdict(list)
        self._waiting: dict[asyncio.Timeout, UUID] = {}
        bus.overhear(pulses_for(bus.service), self._hear)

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
                    if patience > SILENCE_SECONDS:  # somebody may have had the first one
                        raise TimeoutError from None
                    raise
                except TimeoutError:
                    # A bus that restarts is waited for, but not one that stays away.
                    bus_is_gone = patience > 2 * SILENCE_SECONDS and not self._bus.connected
                    if bus_is_gone or not silence.expired():
                        raise
                finally:
                    del self._waiting[silence]
                patience *= 2  # an owner that is only overloaded is not buried in repeats

    async def _send(self) -> None:
        for sender, ids in list(self._answering.items()):
            if ids:
                await self._bus.hint(pulses_for(sender), " ".join(map(str, ids)).encode())

    def _hear(self, pulse: bytes) -> None:
        alive = set(map(UUID, pulse.decode().split()))
        later = asyncio.get_running_loop().time() + SILENCE_SECONDS
        for silence, id in self._waiting.items():
            if id in alive and not silence.expired():
                silence.reschedule(later)
