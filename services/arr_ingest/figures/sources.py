"""Reads the ledger for one request, whose queries often need the same hotels and the same sums."""

from asyncio import Task, create_task
from collections.abc import Hashable
from typing import Literal

from arr_ingest.figures.bookings import read_bookings
from arr_ingest.figures.hotels import Hotel, find_hotels
from arr_ingest.figures.nights import read_budget, read_nights
from arr_ingest.figures.selection import Reading, Selection
from counterfoil_contracts.arr_ingest.days import Report
from counterfoil_runtime.work import Work

Source = Report | Literal["budget"]
_READERS = {"history_forecast": read_nights, "arrivals": read_bookings, "budget": read_budget}


class Sources:
    """Queries may run side by side. The second to need a reading waits for the first."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._hotels: dict[tuple[str, ...], list[Hotel]] = {}
        self._readings: dict[Hashable, Task[Reading]] = {}

    async def hotels(self, properties: tuple[str, ...]) -> list[Hotel]:
        if properties not in self._hotels:
            self._hotels[properties] = await find_hotels(
                self._work.db, self._work.actor, properties
            )
        return self._hotels[properties]

    async def read(self, source: Source, selection: Selection) -> Reading:
        if (key := (source, selection.key())) not in self._readings:
            self._readings[key] = create_task(_READERS[source](self._work.db, selection))
        return await self._readings[key]
