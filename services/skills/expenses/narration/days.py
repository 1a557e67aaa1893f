"""The days that a sentence names, and which of them is the day of an expense."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from skills.expenses.narration.amounts import CORRECTION, DENIED
from skills.expenses.narration.dates import RULES
from skills.expenses.narration.slots import Slot
from skills.expenses.narration.words import blank, words

_FILING = words("dates", "filing")
_INCIDENTAL = re.compile(words("dates", "incidental") + " ?$")
_INCIDENTAL_AFTER = re.compile(words("dates", "incidental_after"))
_COUNTED_FROM = re.compile(words("dates", "counted_from") + " ?$")
_COUNTED_FROM_AFTER = re.compile(words("dates", "counted_from_after"))


@dataclass(frozen=True)
class Day:
    start: int
    end: int
    options: tuple[date, ...]
    """One if it is clear. None if it is impossible, or a period such as "last week"."""
    kind: str


def days_in(text: str, today: date) -> list[Day]:
    found: list[Day] = []
    for pattern, kind, rule in RULES:
        for match in pattern.finditer(text):
            if kind == "guess" and found:
                continue
            options = tuple(dict.fromkeys(filter(None, rule(match, today))))
            if options or kind != "guess":
                future = bool(options) and min(options) > today
                found.append(Day(*match.span(), options, "future" if future else kind))
                text = blank(text, *match.span())
    return [_alone(day, text) for day in _joined(sorted(found, key=lambda day: day.start), text)]


def _joined(days: list[Day], text: str) -> Iterator[Day]:
    """A span of days counts as its first, and "Friday, March 6" as one day if both agree."""
    while days:
        day, *days = days
        gap = text[day.end : days[0].start].strip() if days else "."
        pair = sorted([day, *days[:1]], key=lambda one: one.kind != "weekday")
        if re.fullmatch(r"[-~到至]|to|through|thru|until|till", gap):
            day = replace(day, end=days.pop(0).end)
        elif (
            re.fullmatch(r"[,(的]?(?: ?the| ?on)?", gap)
            and pair[0].kind == "weekday" != pair[1].kind
        ):
            day = Day(day.start, days.pop(0).end, _on_weekday(*pair), "exact")
        yield day


def _on_weekday(weekday: Day, other: Day) -> tuple[date, ...]:
    wanted = weekday.options[0].weekday()
    if other.kind == "weeks_ago":
        return tuple(day + timedelta(wanted - day.weekday()) for day in other.options)
    agreed = tuple(day for day in other.options if day.weekday() == wanted)
    return agreed or (*other.options, *weekday.options)


def _alone(day: Day, text: str) -> Day:
    """In "since Monday" and 上周五的第二天, the day that is named is not the one that is meant."""
    if before := _COUNTED_FROM.search(text[: day.start]):
        return Day(before.start(), day.end, (), "period")
    if after := _COUNTED_FROM_AFTER.match(text, day.end):
        return Day(day.start, after.end(), (), "period")
    return day


def day_among(named: Sequence[Day], folded: str, as_typed: str, today: date) -> Slot[date]:
    """Leaves out the days that the sentence takes back, and those that it names in passing."""
    days: list[Day] = []
    for day in named:
        if DENIED.search(folded[: day.start]):
            continue
        gap = folded[days[-1].end : day.start] if days else ""
        if days and (CORRECTION.search(gap) or (gap == " to " and "change" in folded)):
            days.pop()
        days.append(day)
    if not days:
        return Slot()
    past = [day for day in days if day.kind not in ("future", "period")]
    days = [day for day in past if not _incidental(day, folded, today)] or past or days
    said = ", ".join(as_typed[day.start : day.end] for day in days)
    options = tuple(dict.fromkeys(option for day in days for option in day.options))
    if days[0].kind == "future":
        return Slot(said=said, doubt="future")
    if len(options) == 1 and all(day.options for day in days):
        return Slot(options[0], said)
    return Slot(said=said, doubt="several" if options else "unclear", options=options)


def _incidental(day: Day, folded: str, today: date) -> bool:
    """The day of checking out, of getting the receipt, or of filing the claim."""
    if _INCIDENTAL.search(folded[: day.start]) or _INCIDENTAL_AFTER.match(folded, day.end):
        return True
    return day.options == (today,) and bool(
        re.match(rf"[我才来想要再]*{_FILING}", folded[day.end :])
        or re.search(rf"{_FILING}(?: \w+)? $", folded[: day.start])
    )
