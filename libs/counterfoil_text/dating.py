"""The days that one mention stands for. A date without a year lies in the past."""

from contextlib import suppress
from datetime import date

from counterfoil_text.calendar import DAY, Days, month_end, moved
from counterfoil_text.mentions import WRITING, Mention

_THIRDS = {word: third["days"] for third in WRITING["thirds"] for word in third["words"]}


def days_of(mention: Mention, today: date) -> Days:
    days, step = _by_itself(mention, today), mention.beside
    if not step or not step.unit:
        return days
    if not step.shift:
        meant = Days.around(days.first, step.unit)
    elif step.shift > 0:
        meant = Days(first=moved(days.first, step.unit, -1), last=days.first - DAY)
    else:
        meant = Days(first=days.last + DAY, last=moved(days.last + DAY, step.unit, 1) - DAY)
    return meant.model_copy(update={"year_guessed": days.year_guessed})


def _by_itself(mention: Mention, today: date) -> Days:
    if mention.weekday is not None or mention.weekend:
        weekday = 5 if mention.weekday is None else mention.weekday
        day = today - DAY * ((today.weekday() - weekday) % 7 or 7)
        if mention.back is not None:
            day = today + DAY * (weekday - today.weekday() - 7 * mention.back)
        return Days(first=day, last=day + DAY * mention.weekend)
    if mention.unit and mention.count is not None:
        return Days(first=moved(today, mention.unit, -mention.count), last=today - DAY)
    if mention.unit:
        day = moved(today, mention.unit, -(mention.back or 0))
        if not mention.to_date:
            return Days.around(day, mention.unit)
        day = moved(day, "year", mention.year - day.year) if mention.year else day
        return Days.around(day, mention.unit).to_date(day)
    if mention.year:
        return _in_year(mention, mention.year)
    if mention.day and mention.month is None:
        month = moved(today, "month", -(mention.day > today.day))
        return Days.around(month.replace(day=mention.day), "day")
    for year in range(today.year, today.year - 8, -1):  # 29 February may be years ago
        with suppress(ValueError):
            if (days := _in_year(mention, year)).first <= today:
                return days.model_copy(update={"year_guessed": True})
    raise ValueError


def _in_year(mention: Mention, year: int) -> Days:
    if mention.quarter:
        return Days.around(date(year, mention.quarter * 3, 1), "quarter")
    if mention.half:
        first = date(year, mention.half * 6 - 5, 1)
        return Days(first=first, last=moved(first, "month", 6) - DAY)
    if mention.month is None and mention.day is None:
        return Days.around(date(year, 1, 1), "year")
    month = date(year, mention.month or 0, 1)
    if mention.day is not None:
        return Days.around(month.replace(day=mention.day), "day")
    length = month_end(month).day
    first_day, last_day = _part_of_month(mention, length)
    return Days(first=month.replace(day=first_day), last=month.replace(day=min(last_day, length)))


def _part_of_month(mention: Mention, length: int) -> tuple[int, int]:
    if mention.week_of:
        return mention.week_of * 7 - 6, mention.week_of * 7
    if mention.half_of:
        return (1, 15) if mention.half_of == 1 else (16, length)
    if mention.third:
        first, last = _THIRDS[mention.third]
        return first, last
    opening = mention.opening or 7 * (mention.opening_weeks or 0) or length
    closing = mention.closing or 7 * (mention.closing_weeks or 0) or length
    return length - closing + 1, opening
