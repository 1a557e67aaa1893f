"""The report's data: a section for each property and period."""

from dataclasses import dataclass, replace
from datetime import date

from counterfoil_contracts.arr_ingest.periods import Group, Period, PeriodDay, PeriodFigures
from counterfoil_skills import AgentTurn
from counterfoil_text.calendar import DAY, Days, in_stretches
from skills.hotel.scope import Scope, days_of
from skills.hotel.tools import fetch_periods


@dataclass(frozen=True)
class DayRow:
    day: date
    committed: PeriodDay | None
    figures: Group | None
    """None if the day is not committed, or has no room in this currency."""


@dataclass(frozen=True)
class ReportSection:
    channels: Period
    daily: Period
    earlier: Period | None = None
    """The other period of a comparison, if this is the later one."""

    @property
    def days(self) -> Days:
        return days_of(self.channels)

    def missing(self, today: date) -> list[Days]:
        return in_stretches(day for day in self.channels.missing_days if day <= today)

    def provisional(self) -> list[Days]:
        return in_stretches(day.business_date for day in self.channels.days if day.provisional)

    def by_channel(self, currency: str) -> list[Group]:
        groups = (group for group in self.channels.groups if group.currency == currency)
        return sorted(groups, key=lambda group: -group.revenue)

    def by_day(self, currency: str, today: date) -> list[DayRow]:
        """Every day that has come or is committed, so that a gap shows."""
        committed = {day.business_date: day for day in self.daily.days}
        groups = {group.name: group for group in self.daily.groups if group.currency == currency}
        last = min(self.days.last, max([today, *committed]))
        days = (self.days.first + DAY * n for n in range((last - self.days.first).days + 1))
        return [DayRow(day, committed.get(day), groups.get(str(day))) for day in days]

    def earlier_total(self, currency: str) -> PeriodFigures | None:
        totals = self.earlier.totals if self.earlier else ()
        return next((total for total in totals if total.currency == currency), None)


async def fetch_sections(turn: AgentTurn, scope: Scope) -> list[ReportSection]:
    """Sorted by property, with the latest period first. A period without data has no section."""
    by_channel = await fetch_periods(turn, scope, "channel")
    by_day = await fetch_periods(turn, scope, "business_date")
    daily = {(period.property, period.first, period.last): period for period in by_day}
    sections = [
        ReportSection(period, days)
        for period in by_channel
        if period.days and (days := daily.get((period.property, period.first, period.last)))
    ]
    sections.sort(key=lambda section: (section.channels.property, -section.days.first.toordinal()))
    return [_with_comparison(section, sections) for section in sections]


def _with_comparison(section: ReportSection, sections: list[ReportSection]) -> ReportSection:
    own = [s.channels for s in sections if s.channels.property == section.channels.property]
    earlier = min(own, key=lambda period: period.first)
    is_later = len(own) == 2 and earlier.last < section.channels.first
    return replace(section, earlier=earlier) if is_later else section
