"""Reads the cells that name a budget's months or days. All of them settle how each is read."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from arr_ingest.budgets.cells import WORDS, Cell
from counterfoil_contracts.i18n import Text
from counterfoil_text import Days
from counterfoil_text.calendar import DAY, month_end
from counterfoil_text.normalize import either

Parts = dict[str, int]

_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
    " ".join(f"{number}月" for number in range(1, 13)),
    " ".join(f"{number:02}月" for number in range(1, 13)),
)
_MONTHS = {name: n for names in _NAMES for n, name in enumerate(names.split(), 1)} | {"sept": 9}
_RULES = [
    re.compile(rule.replace("$month", "|".join(_MONTHS))) for rule in WORDS["periods"].values()
]
_IGNORED = re.compile(rf"{either(WORDS['weekday'])}|[ t]0?0:00(?::00)?$|(?<=\d)(?:st|nd|rd|th)\b")
_TOKEN = re.compile(r"[\d一二三四五六七八九十]+月|\d+|[a-z]+|[^\W日号份]")


def looks_like_a_period(cell: Cell) -> bool:
    return _parts(cell) is not None


def states_a_year(cell: Cell) -> bool:
    return not {"year", "short_year"}.isdisjoint(_parts(cell) or ())


def _parts(cell: Cell) -> Parts | None:
    if isinstance(when := cell.value, date | datetime):
        parts = {"year": when.year, "month": when.month, "day": when.day}
        return parts if 2000 <= when.year < 2100 else None
    if isinstance(when, float):  # 2026.1 may have been typed as 2026.10
        return None
    text = " ".join(_TOKEN.findall(_IGNORED.sub("", cell.text)))
    if match := next(filter(None, (rule.fullmatch(text) for rule in _RULES)), None):
        written = match.groupdict().items()
        return {name: _MONTHS.get(part) or int(part) for name, part in written if part}
    return None


def read_periods(cells: Sequence[Cell], years: Sequence[int | None], by_month: bool) -> list[Days]:
    """`years` are for the cells that give none. With `by_month`, a heading says they are months."""
    written = [(cell, _required_parts(cell, by_month)) for cell in cells]
    _check_short_years(written, by_month)
    order = _order(written, by_month)
    days = [_day(*each, year, order) for each, year in zip(written, years, strict=True)]
    # 31 January and 1 February are two days, though each is the only one of its month.
    one_a_month = 1 < len(days) == len({(day.year, day.month) for day in days})
    one_a_month &= max(days) - min(days) > DAY
    if not (by_month or one_a_month):
        return [
            Days.around(day, "day" if {"day", "a"} & parts.keys() else "month")
            for day, (_, parts) in zip(days, written, strict=True)
        ]
    for cell, day in zip(cells, days, strict=True):
        if day.day != 1 and day != month_end(day):
            raise cell.fault(
                Text(
                    "this is a day within a month. Write the month as 2026-01 or, for a budget "
                    "by day, give every day under the heading Date."
                )
            )
    return [Days.around(day, "month") for day in days]


def _required_parts(cell: Cell, by_month: bool) -> Parts:
    """A number by itself is a month only under that heading."""
    match _parts(cell):
        case {"number": month} if by_month:
            return {"month": month}
        case dict(parts) if "number" not in parts:
            return parts
    if re.fullmatch(r"[45]\d{4}", cell.text):
        raise cell.fault(Text("this looks like Excel's number for a date. Format it as a date."))
    raise cell.fault(Text("write a month as 2026-01, or a day as 2026-01-31."))


def _check_short_years(written: Sequence[tuple[Cell, Parts]], by_month: bool) -> None:
    """Jan-26 is a month among other months. Beside Jan-27, it may be a day."""
    short = [
        (cell, parts["month"]) for cell, parts in written if {*parts} == {"month", "short_year"}
    ]
    if not by_month and len({month for _, month in short}) == 1:
        raise short[0][0].fault(
            Text("this may be a month or a day. Write it as 2026-01 or as 2026-01-26.")
        )


def _order(written: Sequence[tuple[Cell, Parts]], by_month: bool) -> tuple[str, str] | None:
    """Which of `a` and `b` is the month and which the day, if the cells show it."""
    dated = [parts for _, parts in written if "a" in parts]
    if all("short_year" in parts and parts["a"] > 19 for parts in dated):
        return None  # 26-01-13 may begin with its year
    first_of_each = by_month and len(dated) > 2
    numbers = {name: {parts[name] for parts in dated} for name in "ab"}
    days = [n for n, seen in numbers.items() if max(seen) > 12 or (first_of_each and seen == {1})]
    return {"a": ("b", "a"), "b": ("a", "b")}.get("".join(days))


def _day(cell: Cell, parts: Parts, year: int | None, order: tuple[str, str] | None) -> date:
    if "a" in parts:
        if order is None:
            raise cell.fault(
                Text("day and month could be either way round. Write the date as 2026-01-31.")
            )
        parts = parts | {"month": parts[order[0]], "day": parts[order[1]]}
    if (year := parts.get("year", parts.get("short_year", year))) is None:
        raise cell.fault(
            Text("this month has no year. Write it as 2026-01, or give the year with the upload.")
        )
    try:
        return date(year + 2000 * (year < 100), parts["month"], parts.get("day", 1))
    except ValueError:
        raise cell.fault(Text("there is no such date.")) from None
