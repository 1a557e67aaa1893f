"""The dates of holidays and named days, from the `holidays` library."""

import re
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from babel.core import get_global

from counterfoil_contracts.models import Model
from counterfoil_text.calendar import DAY, Days
from counterfoil_text.data_files import toml_file

if TYPE_CHECKING:
    from holidays import HolidayBase


class Holiday(Model):
    words: str
    on: tuple[int, int] | None = None
    calendars: dict[str, str] = {}
    days_after: int = 0
    whole_break: bool = False


class UnknownHoliday(ValueError):
    """Its dates depend on a country that is not known, or have not been announced."""


_DATA = toml_file("counterfoil_text", "holidays.toml")
_NO_COUNTRY = "ZZ"  # that of UTC
_HOLIDAYS = [Holiday(**entry) for entry in _DATA["days"].values()]
HOLIDAY_WORDS = "|".join(holiday.words for holiday in _HOLIDAYS)


def country_of(time_zone: str | None) -> str | None:
    """The ISO code of the country that an IANA time zone lies in."""
    if time_zone is None:
        return None
    zone = get_global("zone_aliases").get(time_zone, time_zone)
    country: str | None = get_global("zone_territories").get(zone)
    return None if country == _NO_COUNTRY else country


def holiday_named(words: str) -> Holiday:
    """`words` begin with a match of `HOLIDAY_WORDS`."""
    return next(holiday for holiday in _HOLIDAYS if re.match(holiday.words, words))


def days_of_holiday(holiday: Holiday, year: int, country: str | None, *, whole_break: bool) -> Days:
    if len(holiday.calendars) == 1:
        [country] = holiday.calendars
    day = date(year, *holiday.on) if holiday.on else _listed(holiday, year, country)
    return _days_off_around(day, country) if whole_break else Days.around(day, "day")


def _listed(holiday: Holiday, year: int, country: str | None) -> date:
    name = holiday.calendars.get(country or "")
    if not (listed := name and _calendar(country, year).get_named(name, lookup="exact")):
        raise UnknownHoliday
    first: date = min(day for day in listed if day.year == year)
    return first + DAY * holiday.days_after


def _days_off_around(day: date, country: str | None) -> Days:
    calendar = _calendar(country, day.year)
    announced = any(moved.year == day.year for moved in calendar.weekend_workdays)
    if day not in calendar or (country in _DATA["announced_yearly"] and not announced):
        raise UnknownHoliday
    first = last = day
    while not calendar.is_working_day(first - DAY):
        first -= DAY
    while not calendar.is_working_day(last + DAY):
        last += DAY
    return Days(first=first, last=last)


@cache
def _calendar(country: str | None, year: int) -> "HolidayBase":
    # Imported here, since most processes that read dates never meet a holiday.
    from holidays import country_holidays, list_supported_countries

    if country not in list_supported_countries():
        raise UnknownHoliday
    region = _DATA["regions"].get(country)
    return country_holidays(country, region, years=year, language="en_US")
