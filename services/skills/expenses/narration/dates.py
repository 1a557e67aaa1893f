"""The days that a sentence names, and which of them is the day of an expense."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from counterfoil_text import DateSpan
from counterfoil_text.dates.grammar import JOINS
from counterfoil_text.normalize import HAN
from skills.expenses.narration.amounts import CORRECTION, DENIED
from skills.expenses.narration.slots import Slot
from skills.expenses.narration.words import words

_RECENT, _A_YEAR = timedelta(days=120), timedelta(days=366)
_FILING = words("dates", "filing")
_INCIDENTAL = re.compile(words("dates", "incidental") + " ?$")
_INCIDENTAL_AFTER = re.compile(words("dates", "incidental_after"))
_COUNTED_FROM = re.compile(words("dates", "counted_from") + " ?$")
_COUNTED_FROM_AFTER = re.compile(words("dates", "counted_from_after"))


@dataclass(frozen=True)
class NamedDay:
    start: int
    end: int
    options: tuple[date, ...]
    """One if the day is clear. Empty if it is impossible, or a period such as "last week"."""
    kind: Literal["day", "period", "future"]


def named_days(spans: Sequence[DateSpan], text: str, today: date) -> list[NamedDay]:
    """A range of days, such as a hotel stay, counts as its first day."""
    days: list[NamedDay] = []
    for span in spans:
        if days and JOINS["range"].fullmatch(text[days[-1].end : span.start].strip()):
            days[-1] = replace(days[-1], end=span.end)
        else:
            days.append(_named_day(span, text, today))
    return [_unless_counted_from(day, text) for day in days]


def _named_day(span: DateSpan, text: str, today: date) -> NamedDay:
    if span.values and all(days.first > today for days in span.values):
        return NamedDay(span.start, span.end, (), "future")
    single = [days for days in span.values if days.count == 1]
    if span.written.step or not (single or span.written.day or span.written.either):
        return NamedDay(span.start, span.end, (), "period")
    options = [d.first for d in single if not d.year_guessed or today - d.first <= _A_YEAR]
    if span.written.rule == "slashed" and not span.written.named_weekday:
        # Chinese writes the month first. Elsewhere, 3/4 is the reading that is recent.
        recent = [day for day in options if today - day < _RECENT]
        options = options[:1] if re.search(HAN, text) else recent or options
    return NamedDay(span.start, span.end, tuple(day for day in options if day <= today), "day")


def _unless_counted_from(day: NamedDay, text: str) -> NamedDay:
    """In "since Monday" and 周五之前, the day that is named is not the one that is meant."""
    if before := _COUNTED_FROM.search(text[: day.start]):
        return NamedDay(before.start(), day.end, (), "period")
    if after := _COUNTED_FROM_AFTER.match(text, day.end):
        return NamedDay(day.start, after.end(), (), "period")
    return day


def choose_day(named: Sequence[NamedDay], folded: str, as_typed: str, today: date) -> Slot[date]:
    """Leaves out the days that the sentence corrects, denies or mentions only in passing."""
    days: list[NamedDay] = []
    for day in named:
        if DENIED.search(folded[: day.start]):
            continue
        if days and CORRECTION.search(folded[days[-1].end : day.start]):
            days.pop()
        days.append(day)
    if not days:
        return Slot()
    past = [day for day in days if day.kind == "day"]
    days = [day for day in past if not _is_incidental(day, folded, today)] or past or days
    said = ", ".join(as_typed[day.start : day.end] for day in days)
    options = tuple(dict.fromkeys(option for day in days for option in day.options))
    if days[0].kind == "future":
        return Slot(said=said, doubt="future")
    if len(options) == 1 and all(day.options for day in days):
        return Slot(options[0], said)
    return Slot(said=said, doubt="several" if options else "unclear", options=options)


def _is_incidental(day: NamedDay, folded: str, today: date) -> bool:
    """Whether it is the day of checking out, of getting the receipt, or of filing the claim."""
    if _INCIDENTAL.search(folded[: day.start]) or _INCIDENTAL_AFTER.match(folded, day.end):
        return True
    return day.options == (today,) and bool(
        re.match(rf"[我才来想要再]*{_FILING}", folded[day.end :])
        or re.search(rf"{_FILING}(?: \w+)? $", folded[: day.start])
    )
