"""Combines neighbouring expressions that name one date, such as "Friday" and "last week"."""

from dataclasses import replace
from itertools import pairwise

from counterfoil_text.dates.grammar import JOINS, DateExpression, matches_in
from counterfoil_text.dates.modifiers import with_modifiers
from counterfoil_text.policy import ReadingPolicy


def expressions_in(text: str, policy: ReadingPolicy) -> list[DateExpression]:
    """`text` is folded, and has been through `with_digits`."""
    combined: list[DateExpression] = []
    for said in _without_stray_numbers(list(matches_in(text, policy)), text, policy):
        last = combined[-1] if combined else None
        if last and (both := _with_weekday(last, said, text) or _anchored(last, said, text)):
            bracketed = "(" in text[last.end : said.start] and text.startswith(")", said.end)
            combined[-1] = replace(both, start=last.start, end=said.end + bracketed)
        else:
            combined.append(said)
    modified = with_modifiers(combined, text)
    _share_weeks(modified, text)
    return modified


def joined(join: str, one: DateExpression, next: DateExpression, text: str) -> bool:
    """Whether the words between two expressions are of the kind `join` in grammar.toml."""
    return bool(JOINS[join].fullmatch(text[one.end : next.start].strip()))


def is_beside(said: DateExpression, text: str, before: str, after: str | None = None) -> bool:
    follows = after and JOINS[after].match(text, said.end)
    return bool(follows or JOINS[before].search(text[: said.start]))


def is_baseline(said: DateExpression, text: str, last: DateExpression | None = None) -> bool:
    """Whether something is measured against it. `last` is the end of its range."""
    closes = JOINS["compared"].match(text, (last or said).end)
    return is_beside(said, text, "against") or bool(closes and is_beside(said, text, "with"))


def _without_stray_numbers(
    found: list[DateExpression], text: str, policy: ReadingPolicy
) -> list[DateExpression]:
    pairs = list(pairwise(found))
    for one, next in (*pairs, *reversed(pairs)):
        if not (one.day and next.day and one.bare != next.bare):
            continue
        if policy.bare_numbers:
            is_day = joined("range", one, next, text) or joined("list", one, next, text)
        else:  # the 30 of "March 5 - 30" and of "March 5, 30" may be a price
            is_day = one.day < next.day and bool(
                JOINS["tight"].fullmatch(text, one.end, next.start)
            )
        if is_day:
            one.bare = next.bare = False
    return [said for said in found if not said.bare]


def _with_weekday(one: DateExpression, next: DateExpression, text: str) -> DateExpression | None:
    weekday, other = (one, next) if one.weekday is not None else (next, one)
    if weekday.weekday is None or other.named_weekday or not joined("weekday", one, next, text):
        return None
    if one.rule == "day_of_month" and text[one.end : next.start] == " ":
        return None  # "the second Friday" is not the 2nd
    counted_back = other.back is not None and not other.to_date
    if other.unit == "week" and counted_back and weekday.back is None:
        return replace(weekday, back=other.back)
    if other.day or other.either or (other.unit == "day" and counted_back):
        return replace(other, named_weekday=weekday, fallback=False)
    return None


def _anchored(one: DateExpression, next: DateExpression, text: str) -> DateExpression | None:
    """For "last year's March", "the day after 5 March" and 3月5日那周."""
    if one.so_far or next.so_far or not joined("attached", one, next, text):
        return None
    a_year = one.unit == "year" and one.back is not None and not one.to_date
    if a_year and (next.month or next.quarter):
        return replace(next, years_back=one.back)
    for step, anchor, join in ((one, next, "leads"), (next, one, "trails")):
        is_step = step.shift is not None and JOINS[join].search(text[step.start : step.end])
        if is_step and step.unit and anchor.shift is None:
            return replace(anchor, step=step)
    return None


def _share_weeks(expressions: list[DateExpression], text: str) -> None:
    """The week may be said once for several days: "Monday to Friday last week"."""
    for one, next in pairwise(expressions):
        in_order = one.weekday is not None and one.weekday < (next.weekday or 0)
        adjacent = joined("range", one, next, text) or joined("list", one, next, text)
        if in_order and adjacent and None in (one.back, next.back):
            one.back = next.back = next.back if one.back is None else one.back
