"""The choices that a text doesn't make for its reader."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ReadingPolicy:
    prefer: Literal["past", "future"] = "past"
    """Where "Friday" or "5 March" lies. Today counts as both."""
    order: Literal["either", "month_first", "day_first", "year_first"] = "either"
    """How to read 3/4. With "either", it has two values. "year_first" is for 26-03-04."""
    weeks_ago: Literal["week", "day"] = "week"
    """Whether "two weeks ago" is a calendar week, or the day 14 days ago."""
    bare_numbers: bool = False
    """The text holds no prices, so "2026", "5th", "May" and "Q1" are dates without a cue."""
    dotted_dates: bool = False
    """3.5 is 5 March."""
    short_years: bool = False
    """The 26 of "5 Mar 26" is a year, as on a printed document."""
    short_weekdays: bool = False
    """Abbreviations such as "Mon" and "Sat" are weekdays even when they stand alone."""
    informal: bool = False
    """Also read "just now", "the other day", "Christmas Eve" and 50米 (slang for yuan)."""
    holidays: bool = False
    """Read holidays and named days, such as Easter and 国庆黄金周."""
    country: str | None = None
    """The ISO code that settles "National Day", and which days are off around Christmas."""

    @property
    def looks_ahead(self) -> bool:
        """Whether "in 3 days" is a date. Of the past, it says how long something took."""
        return self.prefer == "future"

    whole_months: bool = False
    """The last three months, or quarters, are those that are over."""
