"""Reads the figures of the hotels that share a day, with a few queries for all of them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from arr_ingest.figures.calendars import days_from
from arr_ingest.flash.draft import Draft
from arr_ingest.flash.periods import (
    ARRIVAL_PERIODS,
    NIGHT_PERIODS,
    PICKUP_DAYS,
    PeriodSpec,
    ahead,
    behind,
    month_to_date,
)
from arr_ingest.flash.results import PeriodResults, Total
from arr_ingest.grouping import grouped
from counterfoil_contracts.arr_ingest.figures import (
    FiguresQuery,
    FiguresResult,
    Filter,
)
from counterfoil_contracts.arr_ingest.flash import (
    ComparisonName,
    FlashNight,
    FlashTotal,
)
from counterfoil_text.calendar import DAY, Days

Dates = tuple[date, ...]


@dataclass
class Morning:
    day: date
    hotels: Sequence[Draft]
    figures: Callable[[FiguresQuery], Awaitable[FiguresResult]]
    _totals: list[Total] = field(default_factory=list)

    async def read(self) -> None:
        """Fills in the drafts."""
        start = self.day - DAY * 31
        if recent := [h for h in self.hotels if (h.known.last_night or date.min) >= start]:
            await self._read_nights(recent)
        for spec in NIGHT_PERIODS:
            await self._read_counted_nights(spec, recent)
        start = month_to_date(self.day).first
        others = [h for h in self.hotels if not h.period("last_night")]
        if with_arrivals := [h for h in others if (h.known.last_day or date.min) >= start]:
            for spec in ARRIVAL_PERIODS:
                await self._read_period(spec, with_arrivals, _each(spec.days(self.day)))

    def totals(self) -> Iterable[FlashTotal]:
        in_use = [(h.code, period.currency) for h in self.hotels for period in h.periods]
        for currency, found in grouped(self._totals, lambda total: total.period.currency).items():
            codes = {code for code, used in in_use if used == currency}
            codes |= {h.code for h in self.hotels if h.known.currency == currency}
            yield FlashTotal(
                currency=currency,
                day=self.day,
                properties=tuple(sorted(codes)),
                periods=tuple(total.period for total in found),
                counted={total.period.name: total.properties for total in found},
            )

    async def _read_nights(self, hotels: Sequence[Draft]) -> None:
        by_night: dict[str, Any] = {
            "metrics": ("occupancy", "rooms_available"),  # a closed hotel has no occupancy
            "by": ("property", "day"),
        }
        past, coming = _each(behind(31)(self.day)), _each(ahead(90)(self.day))
        since = self.day - DAY * PICKUP_DAYS["pickup_7"]
        history, books, earlier = await asyncio.gather(
            self._ask(hotels, past, compare="last_year_weekday", **by_night),
            self._ask(hotels, coming, compare="pace", **by_night),
            self._ask(hotels, coming, as_of=since, **by_night),
        )

        drafts = {hotel.code: hotel for hotel in hotels}
        before = {(row.property, row.day): row.occupancy for row in earlier.rows}
        for row in (*(row for row in history.rows if not row.forecast_nights), *books.rows):
            if row.property and row.day and row.rooms_available is not None:
                drafts[row.property].nights[row.day] = FlashNight(
                    night=row.day,
                    occupancy=row.occupancy,
                    last_year=row.compared.occupancy if row.compared else None,
                    before_pickup=before.get((row.property, row.day)),
                )
        last_year = (books.compared and books.compared.as_of) or date.min
        for version in books.versions:
            if version.day > last_year:
                drafts[version.property].books.add(version.day)
        for version in (*history.versions, *books.versions):
            if version.day <= self.day:
                draft = drafts[version.property]
                draft.latest_file = max(version.day, draft.latest_file or date.min)

    async def _read_counted_nights(self, spec: PeriodSpec, hotels: Sequence[Draft]) -> None:
        """Hotels that have the same nights share their queries. On most days, that is all."""
        whole = _each(spec.days(self.day))
        old = await self._old_books(hotels, tuple(night for night in whole if night >= self.day))

        def alike(hotel: Draft) -> tuple[Dates, date | None]:
            return tuple(night for night in whole if night in hotel.nights), old.get(hotel.code)

        for (nights, old_books), cohort in grouped(hotels, alike).items():
            if nights:
                totals = await self._read_period(spec, cohort, nights, old_books)
                if nights == whole and not old_books:
                    self._totals += totals

    async def _old_books(self, hotels: Sequence[Draft], nights: Dates) -> dict[str, date]:
        """The oldest snapshot of each hotel that has some of these nights from an earlier day."""
        doubtful = [hotel for hotel in hotels if not hotel.has_current_books()]
        if not (nights and doubtful):
            return {}
        result = await self._ask(doubtful, nights, metrics=("rooms_occupied",))
        newest_first = sorted(result.versions, key=lambda version: version.day, reverse=True)
        return {each.property: each.day for each in newest_first if each.day < self.day}

    async def _read_period(
        self, spec: PeriodSpec, hotels: Sequence[Draft], days: Dates, old_books: date | None = None
    ) -> list[Total]:
        """Adds the period to each draft, and returns its totals."""
        names = () if old_books else spec.comparisons  # they would seem to lag
        asked = await asyncio.gather(*(self._compare(spec, name, hotels, days) for name in names))
        compared = dict(zip(names, asked, strict=True))
        own = next(iter(compared.values()), None)
        own = own or await self._ask(hotels, days, metrics=spec.metrics)
        results = PeriodResults(spec, self.day, days, old_books, own, compared)

        drafts = {hotel.code: hotel for hotel in hotels}
        for code, period in results.of_hotels():
            drafts[code].periods.append(period)
        for version in own.versions:
            if version.provisional and version.day in days:
                drafts[version.property].provisional.add(version.day)
        return list(results.totals())

    async def _compare(
        self, spec: PeriodSpec, name: ComparisonName, hotels: Sequence[Draft], days: Dates
    ) -> FiguresResult:
        since = self.day - DAY * PICKUP_DAYS[name] if name in PICKUP_DAYS else None
        compare = spec.comparisons[name]
        return await self._ask(hotels, days, metrics=spec.metrics, compare=compare, since=since)

    async def _ask(self, hotels: Sequence[Draft], days: Dates, **options: Any) -> FiguresResult:
        """Nights to come are as they stood that morning. History is the latest that is known."""
        first, last = days[0], days[-1]
        gaps = tuple(str(day) for day in _each(Days(first=first, last=last)) if day not in days)
        query = {
            "properties": [hotel.code for hotel in hotels],
            "first": first,
            "last": last,
            "by": ["property"],
            "filters": [Filter(dimension="day", values=gaps, exclude=True)] if gaps else [],
            "as_of": self.day if last >= self.day else None,
        }
        return await self.figures(FiguresQuery.model_validate(query | options))


def _each(days: Days) -> Dates:
    return tuple(days_from(days.first, days.last))
