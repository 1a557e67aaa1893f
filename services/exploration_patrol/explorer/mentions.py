"""The dates, times, numbers and identifiers in folded text, in a form that can be compared."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from counterfoil_text import DateSpan, MoneySpan, ReadingPolicy, Span, TimeSpan, read_spans
from counterfoil_text.normalize import blank
from counterfoil_text.numerals import standard_numbers_in

# A target's calendar is unknown, so dates are compared as written, and any day serves as today.
_TODAY = date(2024, 12, 31)
_POLICY = ReadingPolicy(short_weekdays=True)
_WEEKDAY = re.compile(
    r"\b(?:mon(?!th)|tue|wed|thu|fri|satur|sund)[a-z]*|(?:周|星期|礼拜)[^周星礼末的]", re.ASCII
)
_CODE = re.compile(
    r"(?<![a-z])[a-z]{1,6}-?\d{3,}[a-z0-9-]*(?<!-)"
    r"|(?<![\d.])(?:\d{7,}|\(?\d{3,4}\)?(?:[ -]\d{3,4}){1,3})"
)
_IDIOM = re.compile(r"(?<=[第每这那哪同])[零一二两三四五六七八九十]|一[下共起样些直定般]")


class ValueMention(NamedTuple):
    kind: str
    meanings: frozenset[object]
    """More than one where the writing is ambiguous, as 3/5 and 7:00 are."""
    text: str
    start: int
    end: int


def alphanumeric(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text)


@lru_cache(maxsize=256)
def mentions(text: str) -> tuple[ValueMention, ...]:
    found = []
    for span in read_spans(text, _TODAY, _POLICY):
        for mention in _mentions_of(span):
            found.append(mention)
            text = blank(text, span.start, span.end)
    # Codes come before numbers, because a phone number in groups is one value.
    for code in _CODE.finditer(text):
        found.append(
            ValueMention("code", frozenset([alphanumeric(code[0])]), code[0], *code.span())
        )
        text = blank(text, *code.span())
    for number, value in standard_numbers_in(text):
        if not _IDIOM.match(text, number.start()):
            found.append(ValueMention("number", frozenset([value]), number[0], *number.span()))
    return tuple(sorted(found, key=lambda mention: mention.start))


def _mentions_of(span: Span[Any]) -> Iterator[ValueMention]:
    kind, meanings = span.kind, list[object]()
    match span:
        case DateSpan(written=written) if not span.text.isdigit():  # 20260305 may be a code
            weekday = (written.named_weekday or written).weekday
            if weekday is not None and (name := _WEEKDAY.search(span.text)):
                start, end = (span.start + place for place in name.span())
                yield ValueMention("weekday", frozenset([weekday]), name[0], start, end)
            if written.month and written.day:
                meanings = [(written.month, written.day)]
            elif written.either:
                meanings = [(days.first.month, days.first.day) for days in span.values]
            elif written.unit == "day" and written.back is not None and not written.ago:
                kind, meanings = "day", [-written.back]
        case TimeSpan():
            meanings = [(time.hour, time.minute) for time in span.values]
        case MoneySpan():
            meanings = list(span.values)
        case _ if "@" in span.text:
            kind, meanings = "email", [span.text]
    if meanings:
        yield ValueMention(kind, frozenset(meanings), span.text, span.start, span.end)
