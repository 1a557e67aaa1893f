"""The periods that a message asks about: its dates, joined into ranges and comparisons."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import pairwise

from counterfoil_contracts.i18n import Language
from counterfoil_text.calendar import DAY, Days, Unit, moved
from counterfoil_text.cues import common
from counterfoil_text.dates.combiner import expressions_in, is_baseline, is_beside, joined
from counterfoil_text.dates.grammar import JOINS, DateExpression
from counterfoil_text.dates.resolver import alternatives, days_of, possible_days
from counterfoil_text.dates.years import with_years_applied
from counterfoil_text.holidays import UnknownHoliday
from counterfoil_text.normalize import blank, fold, plain
from counterfoil_text.numerals import with_digits
from counterfoil_text.policy import ReadingPolicy

_READ_CHARACTERS = 2000
_CALENDAR_UNITS: tuple[Unit, ...] = ("week", "month", "quarter", "year")
_POLICIES = {
    "en": ReadingPolicy(bare_numbers=True, holidays=True),
    "zh": ReadingPolicy(bare_numbers=True, holidays=True, dotted_dates=True, order="month_first"),
}


class UnclearPeriod(Exception):
    """Why no period can be given. `phrase` names the reason, and `text` quotes the message."""

    def __init__(self, phrase: str, text: str) -> None:
        self.phrase, self.text = phrase, text


@dataclass(frozen=True)
class Periods:
    found: tuple[Days, ...] = ()
    rest: str = ""
    """The message without its dates, in lower case."""
    doubt: UnclearPeriod | None = None
    said: str = ""
    """The words of its dates, in lower case."""
    has_baseline: bool = False
    """Whether the words say which period the other is measured against. That one is last."""
    series: Unit | None = None
    """The month of "month on month this year", which asks for each month."""


def periods_in(
    message: str,
    language: Language,
    today: date,
    before: tuple[Days, ...] = (),
    names: Iterable[str] = (),
    *,
    ahead: bool = False,
    country: str | None = None,
    whole_months: bool = False,
) -> Periods:
    """`before` holds the last message's periods, which "the 6th" and "the day before" refer to.

    No date is read from a word that is spelt as one of `names`, such as a hotel's code NOV01.
    With `ahead`, a date without a year is the coming one. `country` settles a holiday's dates.
    """
    unfolded = normalised(message[:_READ_CHARACTERS])
    policy = replace(_POLICIES[language], country=country, whole_months=whole_months)
    policy = replace(policy, prefer="future" if ahead else "past")
    text = _without_names(fold(unfolded), plain(message[:_READ_CHARACTERS]), names)
    said = expressions_in(text, policy)
    expressions = [expression for expression in said if not expression.so_far]
    rest, compares = _rest(unfolded, said), common("compares", text)
    words = " ".join(text[expression.start : expression.end] for expression in said)
    # "MTD for April" is one period, and "MTD against this month" is two.
    to_date = len(said) > len(expressions) or (not compares and any(e.to_date for e in expressions))
    # Of the days to come, "so far" says when they are looked at.
    to_date = to_date and not any(e.coming or e.remaining for e in expressions)
    if len(expressions) == 2 and compares:
        expressions[1] = _relative_to(
            expressions[0], expressions[1], to_date or expressions[0].to_date
        )
    try:
        expressions = with_years_applied(expressions, text, today, policy)
        expressions = [_only_reading(e, text, today, policy) for e in expressions]
        _share_months_and_years(expressions, text, before)
        _check_weekdays(expressions, today, policy)
        expressions = _holiday_last_year(expressions, compares, today, policy)
        periods = _periods(expressions, text, today, before, to_date, policy)
    except UnclearPeriod as doubt:
        return Periods(rest=rest, doubt=doubt, said=words)
    return replace(periods, rest=rest, said=words)


def normalised(message: str) -> str:
    """The form of `Periods.rest`: one line in lower case, with small numbers in digits."""
    return with_digits(" ".join(plain(message).lower().split())).text.lower()


def _without_names(text: str, typed: str, names: Iterable[str]) -> str:
    """`text` is in lower case, so `typed` tells the name MAR from the month Mar."""
    for name in names:
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII | re.IGNORECASE)
        for use, spelling in zip(word.finditer(text), word.findall(typed), strict=False):
            text = blank(text, *use.span()) if spelling == name else text
    return text


def _only_reading(
    expression: DateExpression, text: str, today: date, policy: ReadingPolicy
) -> DateExpression:
    first, *others = alternatives(expression, today, policy)
    if others:
        raise UnclearPeriod("which_way_round", text[expression.start : expression.end])
    return first


def _check_weekdays(expressions: list[DateExpression], today: date, policy: ReadingPolicy) -> None:
    for expression in expressions:
        days, weekday = possible_days(expression, today, policy), expression.named_weekday
        # A weekday can't contradict a date whose year is open: the data may settle another year.
        if weekday and len(days) > 1 and not (days[0].year_guessed and weekday.back is None):
            raise UnclearPeriod("which_period", "")


def _rest(text: str, expressions: list[DateExpression]) -> str:
    ends = [0, *sorted(place for e in expressions for place in (e.start, e.end)), len(text)]
    gaps = (text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return " ".join(
        _without_joins(gap, index > 0, index < len(expressions)) for index, gap in enumerate(gaps)
    )


def _without_joins(gap: str, after_a_date: bool, before_a_date: bool) -> str:
    """Words such as "since" belong to the date beside them."""
    if after_a_date and before_a_date and JOINS["range"].fullmatch(fold(gap).strip()):
        return ""
    for join in ("onwards", "afterwards", "wholly") if after_a_date else ():
        gap = gap[found.end() :] if (found := JOINS[join].match(gap)) else gap
    for join in ("since", "after", "week_of") if before_a_date else ():
        gap = JOINS[join].sub("", gap)
    return gap


def _relative_to(first: DateExpression, second: DateExpression, to_date: bool) -> DateExpression:
    """In "March against last month", the month is the one before March.

    In "MTD against last year", the year stands for the same days of it.
    """
    if second.to_date:
        return second
    if to_date and second.back == 1 and second.unit == "year" and first.unit != "year":
        return DateExpression(second.start, second.end, unit="year", shift=1)
    last_month = second.rule == "zh_month" and second.months_back == 1
    if first.month and (last_month or (second.back == 1 and second.unit in ("month", "year"))):
        return DateExpression(second.start, second.end, unit=second.unit or "month", shift=1)
    return second


def _holiday_last_year(
    expressions: list[DateExpression], compares: bool, today: date, policy: ReadingPolicy
) -> list[DateExpression]:
    """In "Easter against last year" and 春节同比, the other period is last year's holiday."""
    if len(expressions) == 2 and expressions[0].holiday:
        holiday, other = expressions
        if other.unit == "year" and (other.shift == 1 or (compares and other.back == 1)):
            with suppress(ValueError):  # it is raised again when the holiday itself is read
                year = days_of(holiday, today, policy).last.year - 1
                return [holiday, replace(holiday, start=other.start, end=other.end, year=year)]
    return expressions


def _share_months_and_years(
    expressions: list[DateExpression], text: str, before: tuple[Days, ...]
) -> None:
    """The month and the year may be said once for several days: "5 to 7 March 2026"."""
    dated = [e for e in expressions if e.day is not None or e.month or e.quarter or e.half]
    pairs = list(pairwise(dated))
    # A range's start takes from its own end first: "1 to 15 March against 1 to 15 February".
    ranges = [(end, start) for start, end in pairs if joined("range", start, end, text)]
    for giver, taker in (*ranges, *pairs, *((b, a) for a, b in reversed(pairs))):
        if taker.month is None and taker.day:
            taker.month = giver.month
        if giver.year and not taker.year and _shares_year(giver, taker, dated, text):
            taker.year, taker.year_shared = giver.year, True
    for expression in dated if before else ():
        if expression.month is None and expression.day:
            expression.month = before[0].first.month
        if not before[0].year_guessed:
            expression.year = expression.year or before[0].first.year


def _shares_year(
    giver: DateExpression, taker: DateExpression, dated: list[DateExpression], text: str
) -> bool:
    """Not in "March against March 2025". A Chinese year reaches only what follows it."""
    one, next = sorted((giver, taker), key=lambda e: e.start)
    if joined("range", one, next, text):
        return True
    dates = [(e.month, e.day, e.quarter, e.half) for e in dated]
    if dates[: len(dates) // 2] == dates[len(dates) // 2 :]:
        return False
    if giver is one:
        return not is_baseline(giver, text)
    return not giver.rule.startswith("zh_") or giver.months_back is not None


def _periods(
    expressions: list[DateExpression],
    text: str,
    today: date,
    before: tuple[Days, ...],
    to_date: bool,
    policy: ReadingPolicy,
) -> Periods:
    def as_asked(periods: Iterable[Days]) -> list[Days]:
        return [days.to_date(today) if to_date else days for days in periods]

    groups: list[list[DateExpression]] = []
    for expression in (e for e in expressions if e.shift is None):
        if (
            groups
            and len(groups[-1]) == 1
            and _is_range(groups[-1][0], expression, text, expressions)
        ):
            groups[-1].append(expression)
        else:
            groups.append([expression])
    found = as_asked(_range_of(group, text, today, policy) for group in groups)
    before = tuple(as_asked(before))
    if to_date and not expressions:
        return Periods(before if any(days.full_last for days in before) else ())
    compares = common("compares", text)
    weekdays = (e for e in expressions if e.weekday is not None or e.weekend)
    loose = any(e.back is None and not e.nth for e in weekdays)
    if loose and not compares and any(days.count > 2 for days in found) and len(found) > 1:
        raise UnclearPeriod("which_period", "")  # "Fridays in March" are not last Friday
    for (one, days), (next, other) in pairwise(zip(groups, found, strict=True)):
        unlike = one[-1].count or bool(one[-1].month) != bool(next[0].month)
        if unlike and str(days) != str(other) and joined("part_of", one[-1], next[0], text):
            raise UnclearPeriod("from_when", "")  # a part of a period, in a form that no rule has
    alone = len(found) == 1 and len(expressions) == len(groups[0])
    carried = before[:1] if compares and alone and common("with_that", text) else ()
    if compares and (running := [days for days in (*carried, *found) if days.full_last]):
        pairs = zip(found, groups, strict=True)
        found = [_like_for_like(days, group, running[0], text) for days, group in pairs]
    pairs = zip(found, groups, strict=True)
    baselines = [days for days, group in pairs if is_baseline(group[0], text, group[-1])]
    if baselines and len(found) == 2 and str(found[0]) == str(found[1]):
        raise UnclearPeriod("which_period", "")  # one of them is meant in another year
    found = [*carried, *(found[1:] + baselines if baselines == found[:1] else found)]
    adjoin = all(one.last + DAY == next.first for one, next in pairwise(found))
    if len(found) > 1 and adjoin and not compares and common("together", text):
        found = [found[0].model_copy(update={"last": found[-1].last})]
    series, shifts = None, [e for e in expressions if e.shift is not None]
    for expression in shifts:
        assert expression.shift is not None
        if base := found or before:
            own, other = shifted(base[0], expression.unit, expression.shift, today)
            if expression.rule == "unit_on_unit" and own.overlaps(other):
                found, series = [*base], expression.unit
                continue
            _check_shift(expression, own, other, text)
            if len({*map(str, found)}) > 1 and not baselines and expression is shifts[0]:
                raise UnclearPeriod("one_at_a_time", "")  # "March and April against last year"
            found = [*([own] if found or compares else ()), *found[1:], other]
        elif "same_time" in expression.rule:
            raise UnclearPeriod("which_period", "")  # the same as what?
        elif expression.unit and not compares:
            found = [Days.around(moved(today, expression.unit, -expression.shift), expression.unit)]
    distinct = tuple({str(days): days for days in as_asked(found)}.values())
    return Periods(distinct, has_baseline=len(baselines) == 1 and not shifts, series=series)


def _check_shift(step: DateExpression, own: Days, other: Days, text: str) -> None:
    """No year is moved by a month, and "the previous 7 days" are seven."""
    length = re.search(r"(\d+) days", text[step.start : step.end])
    if (step.shift and own.overlaps(other)) or (length and int(length[1]) != other.count):
        raise UnclearPeriod("which_period", "")


def _like_for_like(days: Days, group: list[DateExpression], running: Days, text: str) -> Days:
    """An earlier week, month, quarter or year is cut like the running one, unless asked in full."""
    alike = any(
        days.last == moved(days.first, unit, 1) - DAY
        and running.full_last == moved(running.first, unit, 1) - DAY
        for unit in _CALENDAR_UNITS
    )
    in_full = len(group) > 1 or is_beside(group[0], text, "whole", "wholly")
    return days.as_far_as(running) if alike and days.last < running.first and not in_full else days


def shifted(base: Days, unit: Unit | None, shift: int, today: date) -> tuple[Days, Days]:
    """A running period ends yesterday, or today if "to date", and the other is cut to match."""
    if not shift:
        around = Days.around(base.first, unit or "day")
        return base, around if base.last <= around.last else base
    other = base.in_full.earlier(unit, shift)
    if shift < 0 or not (base.full_last or base.first < today <= base.last):
        return base, other
    own = base if base.full_last else base.model_copy(update={"last": today - DAY})
    return own, other.as_far_as(own)


def _is_range(
    one: DateExpression, next: DateExpression, text: str, all: list[DateExpression]
) -> bool:
    opening, gap = text[: one.start], text[one.end : next.start].strip()
    between = bool(JOINS["between"].search(opening)) and joined("list", one, next, text)
    if len(all) == 2 and (between or gap in ("to", "to the", "到")):
        if common("differs", text):
            return False
        if gap.startswith("to") and common("compares", text) and not common("from", opening):
            return False
    return between or joined("range", one, next, text)


def _range_of(group: list[DateExpression], text: str, today: date, policy: ReadingPolicy) -> Days:
    written = text[group[0].start : group[-1].end]
    if group[0].vague or group[0].same_dates or (group[-1].vague and not group[-1].end_of):
        raise UnclearPeriod("from_when", "")
    if is_beside(group[0], text, "since"):
        policy = replace(policy, prefer="past")
    try:
        start, end = (days_of(edge, today, policy) for edge in (group[0], group[-1]))
        if policy.prefer == "future" and start.year_guessed and start.first > end.last:
            start = start.earlier("year")  # the range has begun
        wraps = start.first > end.last and group[0].month != group[-1].month
        if end.year_guessed and (wraps or end.last.year < start.first.year):
            end = end.earlier("year", -1)  # the end is yet to come
        elif wraps and group[0].year_shared:
            start = start.earlier("year")  # 28 December to 3 January 2026
        elif wraps and group[-1].year_shared:
            end = end.earlier("year", -1)
    except UnknownHoliday:
        raise UnclearPeriod("which_holiday", written) from None
    except (ValueError, OverflowError):
        raise UnclearPeriod("no_such_date", written) from None
    if start.first > end.last:
        raise UnclearPeriod("backwards", written)
    if len(group) == 1:
        return _qualified(start, group[0], text, today)
    if end.last == today < start.last:
        return start.to_date(today)  # this month up to today
    return Days(first=start.first, last=end.last, year_guessed=start.year_guessed)


def _qualified(days: Days, expression: DateExpression, text: str, today: date) -> Days:
    """Applies the words around a date, such as "since", "after" and "the week of"."""
    beside = partial(is_beside, expression, text)
    if beside("until", "beforehand"):
        raise UnclearPeriod("from_when", "")
    if days.last < today and JOINS["as_of_today"].match(text, expression.end):
        raise UnclearPeriod("from_when", "")  # from then until today, or then as it is known today
    if beside("week_of"):
        return days.model_copy(update={"last": days.first + DAY * 6})
    if beside("after", "afterwards"):
        return Days(first=days.last + DAY, last=max(today, days.last + DAY))
    if days.last >= today and JOINS["looks_ahead"].match(text, expression.end):
        return days
    if beside("since", "onwards"):
        return Days(first=days.first, last=max(days.last, today)).to_date(today)
    return days
