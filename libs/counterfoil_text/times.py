"""Times of day: 19:30, 7.30 pm, 晚上七点半."""

import re
from collections.abc import Iterator
from datetime import time

from counterfoil_text.numerals import HAN_DIGIT, integer
from counterfoil_text.spans import TimeSpan

_HALF = "(?:(?P<half>凌晨|早上|上午|中午|下午|傍晚|晚上) ?)?"
_SMALL = r"(?:\d\d?|[零一二两三四五六七八九十]{1,3})"
_MERIDIEM = r"(?P<half>[ap])\.?m(?![a-z])"
_FORMS = [
    r"(?<![\d$])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::\d\d)?)? ?"
    rf"(?:{_MERIDIEM}|o'clock)",
    rf"{_HALF}(?<![\d.])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?",
    rf"{_HALF}(?<!\d)(?P<hour>{_SMALL}) ?点(?!{HAN_DIGIT}+[元块万千])"
    rf"(?:钟|多|(?P<minute>半|{_SMALL}(?=分)|[0-5]\d(?![\d.元块]))分?)?",
]
_TIMES = [re.compile(form) for form in _FORMS]


def times_in(text: str) -> Iterator[TimeSpan]:
    """`text` is folded."""
    taken: set[int] = set()
    for match in (match for pattern in _TIMES for match in pattern.finditer(text)):
        if taken.isdisjoint(places := range(*match.span())):
            taken.update(places)
            minute = 30 if match["minute"] == "半" else integer(match["minute"] or "0")
            hours = _hours(match["hour"], match["half"]) if minute < 60 else ()
            yield TimeSpan(*match.span(), match[0], tuple(time(hour, minute) for hour in hours))


def _hours(written: str, half_of_day: str | None) -> tuple[int, ...]:
    hour = integer(written)
    if hour > 12 or (half_of_day is None and written.startswith(("0", "零"))):
        return (hour % 24,) if hour <= 24 else ()
    if half_of_day is None:
        return hour % 12, hour % 12 + 12
    afternoon = {"中午": hour not in (10, 11), "晚上": hour not in (0, 12)}.get(
        half_of_day, half_of_day[0] in "p下傍"
    )
    return (hour % 12 + 12 * afternoon,)
