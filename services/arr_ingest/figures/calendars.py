"""The days of a period and of the one that it is compared with, and the rows that they fall in."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple, get_args

from counterfoil_contracts.arr_ingest.figures import FiguresQuery, Filter, Weekday
from counterfoil_text.calendar import month_end, moved

WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
FIFTY_TWO_WEEKS = 364


class Labels(NamedTuple):
    """A day's value in each dimension of time. A compared day takes those of its counterpart."""

    day: date | None
    week: date | None
    month: str
    weekday: Weekday


Calendar = dict[date, Labels]
"""The days that the filters keep."""


class Shift(NamedTuple):
    """How far back the compared period lies: some months, or some days."""

    months: int = 0
    days: int = 0

    def back(self, day: date) -> date:
        return moved(day, "month", -self.months) - timedelta(self.days)

    def forward(self, day: date) -> date:
        return moved(day, "month", self.months) + timedelta(self.days)


def days_from(first: date, last: date) -> list[date]:
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def own_calendar(query: FiguresQuery) -> Calendar:
    labelled = ((day, _labels(day, day, day)) for day in days_from(query.first, query.last))
    return _kept(labelled, query.filters)


def compared_period(query: FiguresQuery) -> tuple[date, date]:
    shift = _shift(query)
    last = shift.back(query.last)
    if shift.months and _is_whole_months(query):
        last = month_end(last)
    return shift.back(query.first), last


def compared_calendar(query: FiguresQuery) -> Calendar:
    """Pairs the days of each month in order.

    If weekdays matter, the second Saturday is paired with the second Saturday, so that a row for
    Saturdays never holds last year's Fridays. A day may be left over, such as 29 February.
    """
    shift = _shift(query)
    by_weekday = "weekday" in query.dimensions()

    def run_of(day: date, shifted: date) -> tuple[str, int]:
        return _month(shifted), day.weekday() if by_weekday else 0

    waiting = defaultdict(list)
    for day in reversed(days_from(query.first, query.last)):
        waiting[run_of(day, day)].append(day)
    labelled = []
    for day in days_from(*compared_period(query)):
        shifted = shift.forward(day)
        run = waiting[run_of(day, shifted)]
        labelled.append((day, _labels(day, run.pop() if run else None, shifted)))
    return _kept(labelled, query.filters)


def _shift(query: FiguresQuery) -> Shift:
    match query.compare:
        case "previous_period":
            return _to_previous_period(query)
        case "last_year":
            return Shift(months=12)
        case "last_year_weekday" | "pace":
            return Shift(days=FIFTY_TWO_WEEKS)
    return Shift()


def _to_previous_period(query: FiguresQuery) -> Shift:
    first, last = query.first, query.last
    months = (last.year - first.year) * 12 + last.month - first.month + 1
    length = (last - first).days + 1
    is_a_week = length == len(WEEKDAYS) and first.weekday() == 0
    is_month_to_date = first.day == 1 and months == 1 and length > 1 and not is_a_week
    if _is_whole_months(query) or is_month_to_date:
        return Shift(months=months)
    return Shift(days=length)


def _labels(day: date, counterpart: date | None, in_month: date) -> Labels:
    monday = counterpart and counterpart - timedelta(counterpart.weekday())
    return Labels(counterpart, monday, _month(in_month), WEEKDAYS[day.weekday()])


def _kept(labelled: Iterable[tuple[date, Labels]], filters: Iterable[Filter]) -> Calendar:
    calendar = dict(labelled)
    for filter in filters:
        if filter.dimension in Labels._fields:
            calendar = {
                day: labels
                for day, labels in calendar.items()
                if (str(getattr(labels, filter.dimension)) in filter.values) != filter.exclude
            }
    return calendar


def _month(day: date) -> str:
    return day.isoformat()[:7]


def _is_whole_months(query: FiguresQuery) -> bool:
    return query.first.day == 1 and query.last == month_end(query.last)
