"""Turns the results of one period's queries into that period, for each hotel and in total."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from arr_ingest.flash.periods import PICKUP_DAYS, PeriodSpec
from arr_ingest.grouping import grouped
from counterfoil_contracts.arr_ingest.figures import (
    FigureRow,
    FiguresResult,
    MetricValues,
    MissingDays,
)
from counterfoil_contracts.arr_ingest.flash import ComparisonName, FlashComparison, FlashPeriod
from counterfoil_text.calendar import DAY

_PACE_LEEWAY = DAY * 6  # a hotel that exported once a week last year still has a pace


class Total(NamedTuple):
    period: FlashPeriod
    properties: tuple[str, ...]


class _Coverage(NamedTuple):
    """What the other side of a comparison rests on."""

    days: int
    as_of: date | None


@dataclass
class PeriodResults:
    spec: PeriodSpec
    day: date
    days: Sequence[date]
    old_books: date | None
    own: FiguresResult
    compared: Mapping[ComparisonName, FiguresResult]

    def __post_init__(self) -> None:
        self._missing = _counts(self.own.missing_days)
        self._others = {
            name: (self._coverage(name, result), _by_key(result))
            for name, result in self.compared.items()
        }

    def of_hotels(self) -> Iterator[tuple[str, FlashPeriod]]:
        for row in self.own.rows:
            if row.property and self._is_usable(row):
                yield row.property, self._period(row, [row.property])

    def totals(self) -> Iterator[Total]:
        """Only of hotels that all have every day."""
        by_currency = grouped(self.own.rows, lambda row: row.currency)
        for total in self.own.totals:
            rows = by_currency.get(total.currency, ())
            codes = tuple(row.property for row in rows if row.property)
            if rows and all(map(self._is_usable, rows)) and self._missing.keys().isdisjoint(codes):
                yield Total(self._period(total, codes), codes)

    def _is_usable(self, row: FigureRow) -> bool:
        """A month is as it stood that morning, when a past night may still have been a forecast."""
        to_come = sum(day >= self.day for day in self.days)
        has_data = self._missing.get(row.property, 0) < len(self.days)
        return has_data and (row.forecast_nights or 0) <= to_come

    def _period(self, row: FigureRow, codes: Sequence[str]) -> FlashPeriod:
        span, missing = self.spec.days(self.day), self._missing.get(row.property, 0)
        return FlashPeriod(
            name=self.spec.name,
            first=span.first,
            last=span.last,
            days_counted=len(self.days) - missing,
            old_books=self.old_books,
            currency=row.currency,
            figures=MetricValues(**{metric: getattr(row, metric) for metric in self.spec.metrics}),
            comparisons={} if missing else self._comparisons(row, codes),
        )

    def _comparisons(
        self, row: FigureRow, codes: Sequence[str]
    ) -> dict[ComparisonName, FlashComparison]:
        """A total has a comparison only if it means the same for each of its hotels."""
        found: dict[ComparisonName, FlashComparison] = {}
        for name, (coverage, rows) in self._others.items():
            shared, *unlike = {coverage.get(code) for code in codes}
            other = rows.get((row.property, row.currency))
            if shared and not unlike and other and other.compared and other.change:
                found[name] = FlashComparison(
                    compared=other.compared,
                    change=other.change,
                    change_percent=other.change_percent or {},
                    days_counted=shared.days,
                    as_of=shared.as_of,
                )
        if found.keys() >= PICKUP_DAYS.keys() and found["pickup_1"] == found["pickup_7"]:
            del found["pickup_1"]  # no file came in between
        return found

    def _coverage(self, name: ComparisonName, result: FiguresResult) -> dict[str, _Coverage]:
        """For the hotels that have the comparison."""
        assert result.compared
        missing, wanted = _counts(result.compared.missing_days), result.compared.as_of
        books: dict[str, date] = {}
        if wanted and name in ("pace", *PICKUP_DAYS):
            versions = sorted(result.versions, key=lambda version: version.day)
            books = {each.property: each.day for each in versions if each.day <= wanted}
            if name == "pace":
                missing |= {c: len(self.days) for c in books if wanted - books[c] > _PACE_LEEWAY}
        return {
            code: _Coverage(days, books.get(code))
            for code in result.query.properties
            if (days := len(self.days) - missing.get(code, 0)) > 0
        }


def _counts(missing: Iterable[MissingDays]) -> dict[str | None, int]:
    return {each.property: len(each.days) for each in missing}


def _by_key(result: FiguresResult) -> dict[tuple[str | None, str], FigureRow]:
    return {(row.property, row.currency): row for row in (*result.rows, *result.totals)}
