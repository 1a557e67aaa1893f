"""Reads a year that stands apart from a shorter period: "in 2025, how was March?", "Q1 vs 2025"."""

from dataclasses import replace
from datetime import date

from counterfoil_text.cues import common
from counterfoil_text.dates.combiner import is_baseline, is_beside, joined
from counterfoil_text.dates.grammar import JOINS, DateExpression
from counterfoil_text.dates.resolver import possible_days
from counterfoil_text.policy import ReadingPolicy


def with_years_applied(
    expressions: list[DateExpression], text: str, today: date, policy: ReadingPolicy
) -> list[DateExpression]:
    """Such a year means the same dates in that year, unless it is asked for in full."""
    years = {e.start: year for e in expressions if (year := _year_named(e, text, today))}
    named = [e for e in expressions if e.start in years]
    parts = [e for e in expressions if e.start not in years and e.shift is None]
    shifts = [e for e in expressions if e.shift is not None]
    own = possible_days(parts[0], today, policy) if parts else ()
    if not (named and own) or any(joined("range", y, p, text) for y in named for p in parts):
        return expressions
    own_year, year = own[0].first.year, years[named[0].start]
    recurs = all(e.month or e.day or e.quarter or e.half or e.holiday for e in parts)
    recurs = recurs and all(e.months_back is None for e in parts)
    is_open = recurs and not any(e.year or e.years_back is not None for e in parts)
    is_one = len(parts) == 1 or (len(parts) == 2 and joined("range", parts[0], parts[1], text))

    def in_years(*years: int) -> list[DateExpression]:
        undated = [replace(e, short_year=None, years_back=None) for e in parts]
        return [*(replace(e, year=year) for year in years for e in undated), *shifts]

    if len(named) > 1:  # "March, this year and last year"
        return in_years(*years.values()) if is_open and is_one else expressions
    compared_with = common("compares", text) and is_beside(named[0], text, "with")
    if named[0].same_dates or compared_with or is_baseline(named[0], text):  # "March against 2025"
        if is_one and recurs and (own_year < year or (parts[0].holiday and own_year > year)):
            return in_years(own_year, year)
        step = DateExpression(named[0].start, named[0].end, unit="year", shift=own_year - year)
        return [*parts, step, *shifts] if own_year > year else expressions
    if is_open and _holds(named[0], parts, text, bool(shifts)):  # "in 2025, how was March?"
        return in_years(year)
    shares_it = parts[0].rule.startswith("zh_") and joined("list", named[0], parts[0], text)
    if recurs and is_one and not is_open and own_year != year and shares_it:  # 去年和今年的3月
        return in_years(year, own_year)
    return expressions


def _year_named(said: DateExpression, text: str, today: date) -> int | None:
    if said.vague or said.to_date or said.step or is_beside(said, text, "since", "onwards"):
        return None
    if is_beside(said, text, "whole", "wholly") or JOINS["on_average"].match(text, said.end):
        return None
    if said.rule == "year" or said.same_dates:
        return said.year
    return today.year - said.back if said.unit == "year" and said.back is not None else None


def _holds(year: DateExpression, parts: list[DateExpression], text: str, shifted: bool) -> bool:
    """Whether the parts are in the year, and not beside it, as in "March and the year".

    `shifted` says that it is compared with another year: "March, this year on last year".
    """
    if year.start > parts[-1].start:
        gap = text[parts[-1].end : year.start]
        is_apart = JOINS["beside"].search(gap.rstrip(", ")) or common("compares", gap)
        return (shifted or is_beside(year, text, "within")) and not is_apart
    gap = text[year.end : parts[0].start]
    return not JOINS["beside"].search(gap) and not is_baseline(parts[0], text)
