"""What the report knows of one property in one period."""

from dataclasses import dataclass
from datetime import date

from counterfoil_contracts.arr_ingest.periods import Group, Period, PeriodDay, PeriodFigures
from counterfoil_text.calendar import DAY, Days, in_stretches


@dataclass(frozen=True)
class Row:
    day: date
    committed: PeriodDay | None
    figures: Group | None
    """None as well for a committed day that has no room in this currency."""


@dataclass(frozen=True)
class Section:
    channels: Period
    daily: Period
    earlier: Period | None = None
    """The other period of a comparison, if this is the later one."""

    @property
    def days(self) -> Days:
        return Days(first=self.channels.first, last=self.channels.last)

    def missing(self, today: date) -> list[Days]:
        return in_stretches(day for day in self.channels.missing_days if day <= today)

    def provisional(self) -> list[Days]:
        return in_stretches(day.business_date for day in self.channels.days if day.provisional)

    def by_channel(self, currency: str) -> list[Group]:
        groups = (group for group in self.channels.groups if group.currency == currency)
        return sorted(groups, key=lambda group: -group.revenue)

    def by_day(self, currency: str, today: date) -> list[Row]:
        """Every day that has come or is committed, so that a gap shows."""
        committed = {day.business_date: day for day in self.daily.days}
        groups = {group.name: group for group in self.daily.groups if group.currency == currency}
        last = min(self.days.last, max([today, *committed]))
        days = (self.days.first + DAY * n for n in range((last - self.days.first).days + 1))
        return [Row(day, committed.get(day), groups.get(str(day))) for day in days]

    def before(self, currency: str) -> PeriodFigures | None:
        totals = self.earlier.totals if self.earlier else ()
        return next((total for total in totals if total.currency == currency), None)
