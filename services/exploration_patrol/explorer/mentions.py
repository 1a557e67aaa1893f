"""Finds dates, times, numbers and identifiers in folded text, however they are written."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import cn2an

from exploration_patrol.explorer.words import KINDS, any_of

NUMBER_WORDS: list[str] = KINDS["words"]["numbers"].split()
_MONTHS = [month[:3].lower() for month in KINDS["words"]["months"].split()]
_WEEKDAYS = [day[:3].lower() for day in KINDS["weekdays"]["en"]]

_HAN = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,8}"
_SMALL = rf"(?:\d{{1,2}}|{_HAN})"
_DIGITS = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d+(?:\.\d+)?"
_MONTH = "|".join(f"{m[:3]}(?:{m[3:]})?" for m in KINDS["words"]["months"].lower().split())
_NUMBER = (
    rf"{_DIGITS}|(?<![第每这那哪同])(?!一[下共起样些直定般]){_HAN}|{any_of(NUMBER_WORDS).pattern}"
)
_YEAR = r"(?:,? \d{4}\b)?"


class Mention(NamedTuple):
    kind: str
    meanings: frozenset[object]
    """More than one where the writing is ambiguous, as 3/5 and 7:00 are."""
    text: str
    start: int
    end: int


def number(text: str) -> Decimal:
    if text in NUMBER_WORDS:
        return Decimal(NUMBER_WORDS.index(text))
    if text[0].isdigit():
        return Decimal(text.replace(",", ""))
    return Decimal(str(cn2an.cn2an(text, "smart")))


def squashed(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text)


def _clock(hour: str, minute: str | None, half_of_day: str | None) -> list[object]:
    hours = int(number(hour))
    minutes = 30 if minute == "半" else int(number(minute or "0"))
    if hours > 12 or (half_of_day is None and hour.startswith("0")):
        return [(hours, minutes)]
    if half_of_day is None:
        return [(hours % 12, minutes), (hours % 12 + 12, minutes)]
    afternoon = {"中午": hours not in (10, 11), "晚上": hours not in (0, 12)}.get(
        half_of_day, half_of_day[0] in "p下傍"
    )
    return [(hours % 12 + 12 * afternoon, minutes)]


_Meanings = Callable[[re.Match[str]], Iterable[object]]
# In order: what one pattern has taken, no later one sees.
_PATTERNS: list[tuple[str, str, _Meanings]] = [
    ("email", r"[a-z0-9._+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+", lambda m: [m[0]]),
    ("date", r"(?<!\d)\d{4}[-/.](\d\d?)[-/.](\d\d?)(?!\d)", lambda m: [(int(m[1]), int(m[2]))]),
    (
        "date",
        rf"(?:\d{{4}} ?年 ?)?({_SMALL}) ?月 ?({_SMALL}) ?[日号]?",
        lambda m: [(int(number(m[1])), int(number(m[2])))],
    ),
    (
        "date",
        rf"\b({_MONTH})\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?!:\d){_YEAR}",
        lambda m: [(_MONTHS.index(m[1][:3]) + 1, int(m[2]))],
    ),
    (
        "date",
        rf"\b(\d\d?)(?:st|nd|rd|th)? (?:of )?({_MONTH})\b{_YEAR}",
        lambda m: [(_MONTHS.index(m[2][:3]) + 1, int(m[1]))],
    ),
    (
        "date",
        r"(?<![\d/:])(\d\d?)(?:/|\.(?=\d\d?\.\d{4}))(\d\d?)(?:[/.]\d{2,4})?(?![\d/])",
        lambda m: [(int(m[1]), int(m[2])), (int(m[2]), int(m[1]))],
    ),
    (
        "weekday",
        r"(?<![a-z])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri)(?![a-z])",
        lambda m: [_WEEKDAYS.index(m[0][:3])],
    ),
    (
        "weekday",
        r"(?:周|星期|礼拜)([一二三四五六日天])",
        lambda m: [KINDS["weekdays"]["zh"].index(m[1].replace("天", "日"))],
    ),
    ("day", any_of(KINDS["days"]).pattern, lambda m: [KINDS["days"][m[0]]]),
    ("time", r"(?<!\d)(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m(?![a-z])", lambda m: _clock(*m.groups())),
    (
        "time",
        rf"(早上|上午|中午|下午|傍晚|晚上)? ?({_SMALL}) ?"
        rf"(?:点|:(?=\d\d))(半|\d\d|{_HAN}(?=分))?分?",
        lambda m: _clock(m[2], m[3], m[1]),
    ),
    ("money", rf"(?:[$¥€£]|\b(?:usd|rmb|cny|eur|gbp)) ?({_DIGITS})", lambda m: [number(m[1])]),
    (
        "money",
        rf"(?<![\d.])({_DIGITS}|{_HAN}) ?"
        r"(?:元|块|dollars?|euros?|pounds?|yuan|usd|rmb|cny|eur|gbp)",
        lambda m: [number(m[1])],
    ),
    ("code", r"(?<![a-z])[a-z]{1,6}-?\d{3,}[a-z0-9-]*(?<!-)", lambda m: [squashed(m[0])]),
    ("code", r"(?<![\d.])(?:\d{7,}|\(?\d{3,4}\)?(?:[ -]\d{3,4}){1,3})", lambda m: [squashed(m[0])]),
    ("number", _NUMBER, lambda m: [number(m[0])]),
]
_COMPILED = [(kind, re.compile(pattern), meanings) for kind, pattern, meanings in _PATTERNS]


@lru_cache(maxsize=256)
def mentions(text: str) -> tuple[Mention, ...]:
    found = []
    for kind, pattern, meanings in _COMPILED:
        for match in pattern.finditer(text):
            try:
                meant = frozenset(meanings(match))
            except (ValueError, KeyError):  # numerals in a row that make no number
                continue
            found.append(Mention(kind, meant, match[0].strip(), *match.span()))
        text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    return tuple(sorted(found, key=lambda mention: mention.start))
