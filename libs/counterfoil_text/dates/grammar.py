"""Matches the rules of grammar.toml against a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from counterfoil_text.calendar import Unit
from counterfoil_text.currencies import CURRENCY
from counterfoil_text.data_files import toml_file
from counterfoil_text.holidays import HOLIDAY_WORDS
from counterfoil_text.policy import ReadingPolicy

GRAMMAR = toml_file("counterfoil_text.dates", "grammar.toml")
_START = re.compile(GRAMMAR["start"], re.ASCII)
JOINS = {name: re.compile(pattern, re.ASCII) for name, pattern in GRAMMAR["joins"].items()}


@dataclass
class DateExpression:
    """What one phrase says about a date, before today's date is applied."""

    start: int
    end: int
    rule: str = ""
    year: int | None = None
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    half: int | None = None
    short_year: int | None = None
    year_shared: bool = False
    """The year was written beside another date."""
    years_back: int | None = None
    months_back: int | None = None
    either: int | None = None
    other: int | None = None
    """With `either`: a day and a month in unknown order, or two candidates for the day."""
    week_of: int | None = None
    half_of: int | None = None
    third: int | None = None
    opening: int | None = None
    opening_weeks: int | None = None
    closing: int | None = None
    closing_weeks: int | None = None
    """These seven give a part of the month: its second week, its last three days."""
    nth: int | None = None
    """Which of the month's days with this `weekday`. The last is -1."""
    opening_months: int | None = None
    opening_quarters: int | None = None
    """These two give the start of the year."""
    unit: Unit | None = None
    back: int | None = None
    """So many calendar units before today's."""
    ahead: int | None = None
    """The day so many units after today, or after the date whose `step` this is."""
    ago: bool = False
    same_day: bool = False
    """The "today" of "a week ago today"."""
    count: int | None = None
    """So many units, up to yesterday."""
    or_opening: bool = False
    """The `count` may as well be from the start of the year or the month, as in 前3个月."""
    same_dates: bool = False
    """Another period's dates in this `year`."""
    coming: int | None = None
    """So many units, from today."""
    remaining: bool = False
    """The `unit` from today to its end."""
    shift: int | None = None
    """So many units before another period. With 0, the unit around it."""
    step: "DateExpression | None" = None
    """A shift from this date: the "day after" of "the day after 5 March"."""
    to_date: bool = False
    """The `unit` from its start to today, or to the same day of an earlier one."""
    so_far: bool = False
    """No date, but words that end the message's running periods today."""
    weekday: int | None = None
    weekend: bool = False
    days_ago_at_least: int = 0
    occurrence: int = 1
    """The 2 of "two Fridays ago"."""
    named_weekday: "DateExpression | None" = None
    """The "Friday" of "Friday, 6 March"."""
    holiday: str | None = None
    """A holiday's name, with the words that follow it."""
    days_off: str | None = None
    the_day: str | None = None
    """These two are the words, if any, that ask for a holiday's whole break or for its one day."""
    bare: bool = False
    """A number alone, which is a day only beside a date: the 5 of "5 to 7 March"."""
    vague: bool = False
    end_of: bool = False
    """As in "the end of March", which is vague unless it ends a range."""
    fallback: bool = False
    """It is a date only if the text names no other day."""

    @property
    def is_one_day(self) -> bool:
        counted_day = self.unit == "day" and self.count is None and self.coming is None
        return bool(self.day or self.either) or self.weekday is not None or counted_day


def compiled(pattern: str, pieces: dict[str, str] = GRAMMAR["pieces"]) -> re.Pattern[str]:
    def expand(pattern: str) -> str:
        return re.sub(r"\$([a-z_]+)", lambda piece: f"(?:{expand(pieces[piece[1]])})", pattern)

    return re.compile(expand(pattern), re.ASCII)


@cache
def _rules(policy: ReadingPolicy) -> dict[str, re.Pattern[str]]:
    pieces = GRAMMAR["pieces"] | {"currency": CURRENCY, "holiday_name": HOLIDAY_WORDS}
    for option, overrides in GRAMMAR["pieces_with"].items():
        pieces |= overrides if getattr(policy, option) else {}
    return {
        name: compiled(rule["pattern"], pieces)
        for name, rule in GRAMMAR["rules"].items()
        if "needs" not in rule or getattr(policy, rule["needs"])
    }


def matches_in(text: str, policy: ReadingPolicy) -> Iterator[DateExpression]:
    """From left to right, in folded text with digits. At one place, the earliest rule wins."""
    upcoming = {name: m for name, rule in _rules(policy).items() if (m := _search(rule, text, 0))}
    while upcoming:
        name, match = min(upcoming.items(), key=lambda item: item[1].start())
        rule = GRAMMAR["rules"][name]
        fixed = {key: value for key, value in rule.items() if key not in ("pattern", "needs")}
        said = {k: _value(k, v) for k, v in match.groupdict().items() if v and k != "mark"}
        yield DateExpression(*match.span(), name, **fixed | said)
        upcoming = {
            name: later
            for name, m in upcoming.items()
            if (later := m if m.start() >= match.end() else _search(m.re, text, match.end()))
        }


def _search(rule: re.Pattern[str], text: str, at: int) -> re.Match[str] | None:
    # With this check inside each pattern, `re` could not skip ahead to a rule's first character.
    while (match := rule.search(text, at)) and not _START.match(text, match.start()):
        at = match.start() + 1
    return match


def _value(field: str, word: str) -> Any:
    if field in ("month", "weekday") and word[:3] in GRAMMAR["values"][field]:
        return GRAMMAR["values"][field][word[:3]]
    return int(word) if word.isdecimal() else GRAMMAR["values"]["other"].get(word, word)
