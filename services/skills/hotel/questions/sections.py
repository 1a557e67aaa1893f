"""Divides a question's periods into sections, each with one comparison."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from counterfoil_contracts.arr_ingest.figures import Compare
from counterfoil_text.calendar import DAY, Days, Unit
from counterfoil_text.periods import shifted
from skills.hotel.questions.question import Breakdown, Question

_STEPS: dict[Breakdown, Unit] = {
    "quarter": "quarter",
    "month": "month",
    "week": "week",
    "weekday": "day",
    "day": "day",
}


class Section(NamedTuple):
    periods: tuple[Days, ...]
    compare: Compare | None = None
    against: Days | None = None
    """Another period, for a comparison that the query has no name for."""

    @property
    def is_compared(self) -> bool:
        return bool(self.compare or self.against)


def sections_of(question: Question, periods: tuple[Days, ...], today: date) -> list[Section]:
    named = [name for name in question.comparisons if name != "last_year"]
    if question.extremes and len(periods) == 1:
        periods = (_finished(question, periods[0], today),)
    own, others = periods[0], periods[1:]
    if "quarter" in question.by:
        quarters = tuple(quarter for days in periods for quarter in _quarters(days))
        return [Section(quarters, name) for name in named] or [Section(quarters)]
    if named == ["pace"] and len(others) == 1 and others[0].last < today <= own.last:
        return [Section((own,), "pace", others[0])]  # a holiday that moves
    if "last_year" in question.comparisons:
        return [*(Section((own,), n) for n in named), *(_pair(question, own, o) for o in others)]
    if named:
        return [section for name in named for section in _compared(periods, name, today)]
    if not others and question.asks_for_change and not question.by_time:
        periods = shifted(own, None, 1, today)
    earlier, *later = sorted(periods, key=lambda days: days.first)
    # A day is not measured against a month.
    alike = max(d.count for d in periods) <= 2 * min(d.count for d in periods)
    if len(later) == 1 and earlier.last < later[0].first and alike:
        ours, theirs = periods if question.has_baseline else (later[0], earlier)
        return [_pair(question, ours, theirs)]
    return [Section(periods)]


def _finished(question: Question, days: Days, today: date) -> Days:
    """The worst night of this year is among those that are over, and so is its worst month."""
    looks_ahead = question.is_of_the_books or "ahead" in question.options
    for name, unit in _STEPS.items():
        last = Days.around(today, unit).first - DAY
        if (
            name in question.by
            and not looks_ahead
            and days.count > 7
            and days.first <= last < days.last
        ):
            return Days(first=days.first, last=last)
    return days


def _compared(periods: tuple[Days, ...], compare: Compare, today: date) -> Iterator[Section]:
    """A running period's budget is also shown for the nights that are over."""
    yield Section(periods, compare)
    if compare == "budget" and len(periods) == 1 and periods[0].first < today < periods[0].last:
        yield Section((Days(first=periods[0].first, last=today - DAY),), compare)


def _pair(question: Question, own: Days, other: Days) -> Section:
    if str(other) == str(own.earlier("year")):
        return Section((own,), "last_year")
    return Section((other, own)) if question.by_time else Section((own,), against=other)


def _quarters(days: Days) -> Iterator[Days]:
    first = days.first
    while first <= days.last:
        last = min(Days.around(first, "quarter").last, days.last)
        yield Days(first=first, last=last)
        first = last + DAY
