"""Ranges of days, and calendar arithmetic."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from typing import Literal, Self

from counterfoil_contracts.models import Model

Unit = Literal["day", "week", "month", "quarter", "year"]

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAY = timedelta(days=1)


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def moved(day: date, unit: Unit, count: int) -> date:
    if unit not in MONTHS_IN:
        return day + DAY * count * (7 if unit == "week" else 1)
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    last = month_end(date(year, month + 1, 1))
    return last.replace(day=min(day.day, last.day))


def _months_between(earlier: date, later: date) -> int:
    return (later.year - earlier.year) * 12 + later.month - earlier.month


class Days(Model):
    """A range that includes both ends. A single day has `first == last`."""

    first: date
    last: date
    year_guessed: bool = False
    full_last: date | None = None
    """Set for a period "to date": the day on which it would end in full."""

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} – {self.last}"

    @property
    def count(self) -> int:
        return (self.last - self.first).days + 1

    def overlaps(self, other: Self) -> bool:
        return self.first <= other.last and other.first <= self.last

    @classmethod
    def around(cls, day: date, unit: Unit) -> Self:
        """The calendar day, week (from Monday), month, quarter or year that holds `day`."""
        first = day - DAY * day.weekday() if unit == "week" else day
        if unit in MONTHS_IN:
            first = date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
        return cls(first=first, last=moved(first, unit, 1) - DAY)

    @property
    def in_full(self) -> Self:
        return self.model_copy(update={"last": self.full_last or self.last, "full_last": None})

    def to_date(self, today: date) -> Self:
        """The range cut off after `today`, if it includes that day."""
        if not self.first <= today <= self.last:
            return self
        return type(self)(first=self.first, last=today, full_last=self.in_full.last)

    def as_far_as(self, running: Self) -> Self:
        """Cut at the point that `running` has reached: 1 to 15 March for 1 to 15 April."""
        last = running.last - (running.first - self.first)
        if self.first.day == running.first.day and self.count > 7:
            last = moved(running.last, "month", -_months_between(self.first, running.first))
        return self.model_copy(update={"last": min(self.last, last)})

    def earlier(self, unit: Unit | None, count: int = 1) -> Self:
        """The range moved back, by its own length if no unit is given. Whole months stay whole."""
        whole = self.first.day == 1 and self.last == month_end(self.last)
        if unit is None and whole:
            unit, count = "month", count * (_months_between(self.first, self.last) + 1)
        elif unit is None:
            unit, count = "day", count * self.count
        first, last = moved(self.first, unit, -count), moved(self.last, unit, -count)
        last = month_end(last) if whole and unit in MONTHS_IN else last
        return self.model_copy(update={"first": first, "last": last})


def in_stretches(days: Iterable[date]) -> list[Days]:
    """One range for each run of consecutive days."""
    runs = groupby(enumerate(sorted(days)), lambda pair: pair[1].toordinal() - pair[0])
    stretches = ([day for _, day in run] for _, run in runs)
    return [Days(first=stretch[0], last=stretch[-1]) for stretch in stretches]


def in_years_with_data(asked: list[Days], held: list[Days]) -> list[Days]:
    """If no year was said and the guessed one has no data, the nearest year that has."""
    if all(days.year_guessed for days in asked):
        for years in (0, -1, 1, 2, 3):
            tried = [days.earlier("year", years) for days in asked]
            if any(t.overlaps(h) for t in tried for h in held):
                return tried
    return asked
