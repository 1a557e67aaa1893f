"""Times of day: 19:30, 7.30 pm, "quarter to six", 晚上七点半."""

import re
from collections.abc import Iterator
from datetime import time

from counterfoil_text.normalize import first_matches
from counterfoil_text.numerals import HAN_DIGIT, SMALL_ENGLISH, integer
from counterfoil_text.spans import TimeSpan

_HALF = r"(?:(?P<half>凌晨|清晨|早[上晨]?|上午|中午|下午|傍晚|晚上|(?<![\d一两三四五每])晚) ?)?"
_SMALL = r"(?:\d\d?|[零一二两三四五六七八九十]{1,3})"
_COUNT = rf"(?:(?<![\d.:$])\d\d?(?!\d)|{SMALL_ENGLISH})"
_MERIDIEM = r"(?P<half>[ap])\.?m(?![a-z])"
_PART_OF_DAY = "in the (?P<half>morning|afternoon|evening)"
_CLOCK = r"(?<![\d$])(?<!\d\.)(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::\d\d)?)?"
_RELATIVE = (
    rf"\b(?:(?P<minute>half|quarter|{_COUNT})(?: minutes)? past"
    rf"|(?P<early>quarter|{_COUNT}(?= minutes))(?: minutes)? to) (?P<hour>noon|midnight|{_COUNT})"
)
_ZH_MINUTES = rf"[一三13]刻|{_SMALL}分"
_FORMS = [
    rf"{_RELATIVE} ?{_MERIDIEM}",
    rf"{_RELATIVE}(?: {_PART_OF_DAY})?",
    # Without "at", a colon or "o'clock", the 8 of "taxi 8 in the morning" may be a price.
    rf"(?:(?<=\bat )|(?=\d\d?(?::| ?o'clock))){_CLOCK}(?: ?o'clock)? {_PART_OF_DAY}",
    rf"{_CLOCK} ?(?:{_MERIDIEM}|o'clock)",
    rf"{_HALF}(?<![\d.])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?",
    rf"{_HALF}差(?P<early>{_ZH_MINUTES})钟?到?(?P<hour>{_SMALL})点",
    rf"{_HALF}(?<!\d)(?P<hour>{_SMALL}) ?点(?!{HAN_DIGIT}+[元块万千亿])"
    rf"(?:钟|多|差(?P<early>{_ZH_MINUTES})|过?(?P<minute>半|{_ZH_MINUTES}|零{HAN_DIGIT}"
    r"|(?:[二三四五]?十[一二三四五六七八九]?|[0-5]\d)(?![\d.元块个人位])))?",
]
_TIMES = [re.compile(form) for form in _FORMS]
_MINUTES = {"半": 30, "half": 30, "quarter": 15}
_NAMED_HOURS = {"noon": (12,), "midnight": (0,)}
_AFTERNOON = ("p", "下午", "傍晚", "afternoon", "evening")


def times_in(text: str) -> Iterator[TimeSpan]:
    """`text` is folded."""
    for match in first_matches(_TIMES, text):
        said = match.groupdict()
        minutes = _minutes(said.get("minute")) - _minutes(said.get("early"))
        hours = _hours(match["hour"], match["half"]) if abs(minutes) < 60 else ()
        times = (time(*divmod((hour * 60 + minutes) % (24 * 60), 60)) for hour in hours)
        yield TimeSpan(*match.span(), match[0], tuple(sorted(times)))


def _minutes(written: str | None) -> int:
    if written is None:
        return 0
    return _MINUTES.get(written) or integer(written.rstrip("分刻")) * (15 if "刻" in written else 1)


def _hours(written: str, half_of_day: str | None) -> tuple[int, ...]:
    if written in _NAMED_HOURS:
        return _NAMED_HOURS[written]
    hour = integer(written)
    if hour > 12 or (half_of_day is None and written.startswith(("0", "零"))):
        return (hour % 24,) if hour <= 24 else ()
    if half_of_day is None:
        return hour % 12, hour % 12 + 12
    afternoon = {"中": hour not in (10, 11), "晚": hour not in (0, 12)}.get(
        half_of_day[0], half_of_day in _AFTERNOON
    )
    return (hour % 12 + 12 * afternoon,)
