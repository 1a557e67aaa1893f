"""Reads the ledger for one morning's flash, without the nights that would mislead in it."""

from dataclasses import replace
from datetime import date

from arr_ingest.figures.selection import Reading, Selection
from arr_ingest.figures.sources import Source, Sources
from counterfoil_runtime.work import Work


class MorningSources(Sources):
    """The figures query warns of such nights. The flash marks a comparison as partial instead."""

    def __init__(self, work: Work, day: date) -> None:
        super().__init__(work)
        self._day = day

    async def read(self, source: Source, selection: Selection) -> Reading:
        reading = await super().read(source, selection)
        if not (unfit := self._unfit_nights(selection, reading)):
            return reading
        only = {
            code: [night for night in reading.coverage.get(code, ()) if (code, night) not in unfit]
            for code, *_ in selection.hotels
        }
        if not any(only.values()):
            return Reading()
        return await super().read(source, replace(selection, only=only))

    def _unfit_nights(self, selection: Selection, reading: Reading) -> set[tuple[str, date]]:
        books = sorted(reading.forecasts, key=lambda each: each[0].day)
        is_last_year = selection.last < selection.query.first
        if selection.as_of and selection.as_of < self._day:
            # Beyond the snapshot that it names, a week's pickup would hold months of bookings.
            latest = {snapshot.property: snapshot.day for snapshot, _ in books}
            unfit = [each for each in books if each[0].day < latest[each[0].property]]
        else:
            # What was on the books for last year's nights is not what the hotel achieved.
            unfit = books if is_last_year else []
        return {(snapshot.property, night) for snapshot, nights in unfit for night in nights}
