"""The days that a date expression stands for."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from counterfoil_text.calendar import DAY, MONTHS_IN, Days, Unit, month_end, moved
from counterfoil_text.dates.grammar import DateExpression
from counterfoil_text.holidays import days_of_holiday, holiday_named
from counterfoil_text.policy import ReadingPolicy

_SATURDAY = 5
_YEARS_TRIED = 8  # 29 February may be that far away


def possible_days(said: DateExpression, today: date, policy: ReadingPolicy) -> tuple[Days, ...]:
    """Empty if the date is vague, impossible, or relative to a period that isn't named."""
    if said.vague or said.shift is not None:
        return ()
    found = []
    for alternative in alternatives(said, today, policy):
        with suppress(ValueError, OverflowError):
            found.append(days_of(alternative, today, policy))
    if found and (weekday := said.named_weekday) and not said.step:
        named = days_of(weekday, today, policy)
        agreeing = [days for days in found if days.first.weekday() == weekday.weekday]
        found = agreeing or [*found, named]
    return tuple(found)


def alternatives(said: DateExpression, today: date, policy: ReadingPolicy) -> list[DateExpression]:
    """The ways to read `said`, each with its `year`, `month` and `day` filled in if it has them."""
    if said.short_year is not None:
        said = replace(said, year=2000 + said.short_year)
    if said.years_back is not None:
        said = replace(said, year=today.year - said.years_back)
    if said.months_back is not None:
        month = moved(today, "month", -said.months_back)
        year = month.year - said.years_back if said.years_back else said.year or month.year
        said = replace(said, year=year, month=month.month)
    if said.or_opening:
        said = _opening_or_past(said, today)
    either, other = said.either, said.other
    if either is None or other is None:
        return [said]
    said = replace(said, either=None, other=None)
    if said.month:
        return [replace(said, day=day) for day in dict.fromkeys((either, other))]
    if policy.order == "year_first" and said.short_year is not None:
        return [replace(said, year=2000 + either, month=other, day=said.short_year)]
    orders = [(either, other), (other, either)][:: -1 if policy.order == "day_first" else 1]
    valid = [(month, day) for month, day in dict.fromkeys(orders) if month <= 12] or orders[:1]
    chosen = valid[:1] if policy.order in ("month_first", "day_first") else valid
    return [replace(said, month=month, day=day) for month, day in chosen]


def days_of(said: DateExpression, today: date, policy: ReadingPolicy) -> Days:
    """Takes one of the `alternatives`. Raises ValueError if there is no such date."""
    if (said.weekday is not None and not said.nth) or said.weekend:
        days = _weekday(said, today, policy)
    elif said.holiday:
        days = _holiday(said, said.holiday, today, policy)
    elif said.unit:
        days = _relative(said, said.unit, today, policy)
    else:
        days = _in_year(said, said.year) if said.year else _nearest(said, today, policy)
    if not (step := said.step) or not step.unit:
        return days
    if step.ahead is not None:
        meant = Days.around(moved(days.first, step.unit, step.ahead), "day")
    elif not step.shift:
        meant = Days.around(days.first, step.unit)
    elif step.shift > 0:
        meant = Days(first=moved(days.first, step.unit, -1), last=days.first - DAY)
    else:
        meant = Days(first=days.last + DAY, last=moved(days.last + DAY, step.unit, 1) - DAY)
    return meant.model_copy(update={"year_guessed": days.year_guessed})


def _opening_or_past(said: DateExpression, today: date) -> DateExpression:
    """It is clear only if the year's first months are also the last that are over."""
    length = MONTHS_IN.get(said.unit or "")
    if not length or said.count != (today.month - 1) // length:
        return replace(said, vague=True)
    months = said.count * length
    return DateExpression(said.start, said.end, year=today.year, opening_months=months)


def _weekday(said: DateExpression, today: date, policy: ReadingPolicy) -> Days:
    weekday = _SATURDAY if said.weekday is None else said.weekday
    if said.back is not None:
        day = today + DAY * (weekday - today.weekday() - 7 * said.back)
    elif policy.prefer == "future" and not said.days_ago_at_least:
        day = today + DAY * ((weekday - today.weekday()) % 7)
    else:
        latest = today - DAY * (said.days_ago_at_least or said.weekend)
        day = latest - DAY * ((latest.weekday() - weekday) % 7 + 7 * (said.occurrence - 1))
    return Days(first=day, last=day + DAY * said.weekend)


def _relative(said: DateExpression, unit: Unit, today: date, policy: ReadingPolicy) -> Days:
    if said.count is not None:
        in_full = policy.whole_months and said.count > 1 and unit in ("month", "quarter")
        end = Days.around(today, unit).first if in_full else today
        return Days(first=moved(end, unit, -said.count), last=end - DAY)
    if said.coming is not None:
        return Days(first=today, last=moved(today, unit, said.coming) - DAY)
    if said.remaining:
        return Days(first=today, last=Days.around(today, unit).last)
    if said.ahead is not None:
        return Days.around(moved(today, unit, said.ahead), "day")
    day = moved(today, unit, -(said.back or 0))
    if said.to_date:
        day = moved(day, "year", said.year - day.year) if said.year else day
        return Days.around(day, unit).to_date(day)
    exact = said.same_day or (said.ago and unit == "week" and policy.weeks_ago == "day")
    return Days.around(day, "day" if exact else unit)


def _holiday(said: DateExpression, words: str, today: date, policy: ReadingPolicy) -> Days:
    """Its year never counts as guessed, since in another year it may fall on other dates."""
    holiday = holiday_named(words)
    whole_break = bool(said.days_off or (holiday.whole_break and not said.the_day))
    in_year = partial(days_of_holiday, holiday, country=policy.country, whole_break=whole_break)
    days = in_year(said.year or today.year)
    if said.year:
        return days
    if said.days_ago_at_least:
        return days if days.last < today else in_year(today.year - 1)
    if policy.prefer == "future":
        return days if days.last >= today else in_year(today.year + 1)
    return days if days.first <= today else in_year(today.year - 1)


def _nearest(said: DateExpression, today: date, policy: ReadingPolicy) -> Days:
    """A date without a year or a month is the nearest one in the preferred direction."""
    direction = 1 if policy.prefer == "future" else -1
    if said.day and said.month is None:
        month = moved(today, "month", direction * ((today.day - said.day) * direction > 0))
        return Days.around(month.replace(day=said.day), "day")
    for years in range(_YEARS_TRIED):
        with suppress(ValueError):
            days = _in_year(said, today.year + years * direction)
            if days.last >= today if direction > 0 else days.first <= today:
                return days.model_copy(update={"year_guessed": True})
    raise ValueError("no such date")


def _in_year(said: DateExpression, year: int) -> Days:
    if said.quarter:
        return Days.around(date(year, said.quarter * 3, 1), "quarter")
    if said.half:
        first = date(year, said.half * 6 - 5, 1)
        return Days(first=first, last=moved(first, "month", 6) - DAY)
    if months := said.opening_months or 3 * (said.opening_quarters or 0):
        return Days(first=date(year, 1, 1), last=month_end(date(year, months, 1)))
    if said.month is None and said.day is None:
        return Days.around(date(year, 1, 1), "year")
    month = date(year, said.month or 0, 1)
    if said.nth and said.weekday is not None:
        return Days.around(_nth_weekday(month, said.weekday, said.nth), "day")
    if said.day is not None:
        return Days.around(month.replace(day=said.day), "day")
    length = month_end(month).day
    first_day, last_day = _part_of_month(said, length)
    return Days(first=month.replace(day=first_day), last=month.replace(day=min(last_day, length)))


def _nth_weekday(month: date, weekday: int, nth: int) -> date:
    days = range(1 + (weekday - month.weekday()) % 7, month_end(month).day + 1, 7)
    return month.replace(day=days[-1] if nth < 0 else days[0] + 7 * (nth - 1))


def _part_of_month(said: DateExpression, length: int) -> tuple[int, int]:
    if said.week_of:
        return said.week_of * 7 - 6, said.week_of * 7
    if said.half_of:
        return (1, 15) if said.half_of == 1 else (16, length)
    if said.third:
        return said.third * 10 - 9, length if said.third == 3 else said.third * 10
    opening = said.opening or 7 * (said.opening_weeks or 0) or length
    closing = said.closing or 7 * (said.closing_weeks or 0) or length
    return length - closing + 1, opening
