"""Decides which party gets the next of a fixed number of slots."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from cachetools import LRUCache

T = TypeVar("T", bound=Hashable)

# An event loop divides its time among jobs, not among parties, so only a few may be busy at once.
# A job that is still running after BUSY_SECONDS is taken to be waiting, as for a language model.
BUSY_SECONDS = 0.5
BUSY_FOR_A_PARTY = 3
BUSY_IN_ALL = 16


class FairShare:
    """A party gets a slot only while it holds fewer than are free, so at most half of all."""

    def __init__(self, slots: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._slots = slots
        self._clock = clock
        self._running: dict[Hashable, tuple[str, float]] = {}
        self._last_start = LRUCache[str, float](10_000)

    @property
    def free(self) -> int:
        return self._slots - len(self._running)

    def grant(self, waiting: Mapping[str, Iterable[T]]) -> list[T]:
        """Takes each party's waiting jobs, and returns those that get a slot now.

        The party that holds the fewest goes first, and then the one that was served longest ago.
        """
        queues: dict[str, Iterator[T]] = {party: iter(jobs) for party, jobs in waiting.items()}
        busy_since = self._clock() - BUSY_SECONDS
        held = Counter(party for party, _ in self._running.values())
        busy = Counter(party for party, start in self._running.values() if start > busy_since)
        granted = []
        while queues and self.free and busy.total() < BUSY_IN_ALL:
            party = min(queues, key=lambda party: (held[party], self._last_start.get(party, 0)))
            has_room = held[party] < self.free and busy[party] < BUSY_FOR_A_PARTY
            if not has_room or (job := next(queues[party], None)) is None:
                del queues[party]
                continue
            self._last_start[party] = start = self._clock()
            self._running[job] = (party, start)
            held[party] += 1
            busy[party] += 1
            granted.append(job)
        return granted

    def release(self, job: Hashable) -> None:
        self._running.pop(job, None)
