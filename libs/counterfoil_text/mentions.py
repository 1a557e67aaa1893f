"""Finds where a message speaks of time, and what each place says by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import Template
from typing import Any, Literal

from counterfoil_contracts.i18n import Language
from counterfoil_text.cues import plain
from counterfoil_text.data_files import toml_file
from counterfoil_text.numerals import as_digits

Unit = Literal["day", "week", "month", "quarter", "year"]

WRITING = toml_file("counterfoil_text", "periods.toml")
JOINS = {name: re.compile(pattern, re.ASCII) for name, pattern in WRITING["joins"].items()}
_NUMBERS = WRITING["numbers"]
_SMALL = {
    word: str(number) + suffix
    for kind, suffix in (("cardinal", ""), ("ordinal", "th"))
    for number, word in enumerate(_NUMBERS[kind], 1)
} | {"first": "1st", "second": "2nd", "third": "3rd"}
_SPELT = re.compile(
    rf"\b(?:(?P<tens>{'|'.join(_NUMBERS['tens'])})\b[- ]?)?"
    rf"(?:(?P<small>{'|'.join(_SMALL)})\b)?(?<=\w)",
    re.ASCII,
)
_HAN_NUMERAL = re.compile(
    r"(?<![周週期拜])[零〇一二两三四五六七八九十]{1,4}(?=[年月日号號天周季]|个[月星礼季]|星期|[到至][一二三四五六七八九十])"
)
_MONTHS = {name[:3]: n for n, name in enumerate(WRITING["pieces"]["month"].split("|")[:12], 1)}
_WEEKDAYS = {name: n for n, name in enumerate(WRITING["weekdays"]["en"])} | {
    name: n for n, names in enumerate(WRITING["weekdays"]["zh"]) for name in names
}
_PIECES = {
    name: Template(piece).safe_substitute(WRITING["pieces"])
    for name, piece in WRITING["pieces"].items()
}
_FORMS = [
    (
        re.compile(Template(form["pattern"]).safe_substitute(_PIECES), re.ASCII),
        {key: value for key, value in form.items() if key != "pattern"},
    )
    for form in WRITING["forms"]
]
_STARTS = re.compile(r"(?<![a-z\d])[a-z\d]|[\u3400-\u9fff]")


@dataclass
class Mention:
    start: int
    end: int
    year: int | None = None
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    half: int | None = None
    short_year: int | None = None
    year_shared: bool = False
    """The year was written beside another date."""
    years_back: int | None = None
    months_back: int | None = None
    either: int | None = None
    other: int | None = None
    """With `either`: a day and a month, in an order that the writing doesn't show."""
    week_of: int | None = None
    half_of: int | None = None
    third: str | None = None
    opening: int | None = None
    opening_weeks: int | None = None
    closing: int | None = None
    closing_weeks: int | None = None
    unit: Unit | None = None
    back: int | None = None
    """So many calendar units before today's."""
    count: int | None = None
    """So many units, up to yesterday."""
    shift: int | None = None
    """So many units before the period that was spoken of. With 0, the unit around it."""
    beside: "Mention | None" = None
    """A shift that leans on this date: the "day after" of "the day after 5 March"."""
    to_date: bool = False
    """The `unit` from its start to today, or to the same day of an earlier one."""
    so_far: bool = False
    """No date, but words that end the message's running periods today."""
    weekday: int | None = None
    weekend: bool = False
    bare: bool = False
    """A number alone, which is a day only beside a date: the 5 of "5 to 7 March"."""


def normalised(message: str) -> str:
    """In lower case, with single spaces, and with numbers in digits."""
    text = " ".join(plain(message).lower().split())
    return _HAN_NUMERAL.sub(lambda numeral: as_digits(numeral[0]), _SPELT.sub(_in_digits, text))


def _in_digits(spelt: re.Match[str]) -> str:
    tens, small = spelt["tens"], _SMALL.get(spelt["small"], "")
    if not tens:
        return small
    number = _NUMBERS["tens"][tens] + int(small.rstrip("stndrh") or 0)
    return f"{number}th" if small[-1:].isalpha() or tens.endswith("th") else str(number)


def mentions_in(text: str, language: Language) -> Iterator[Mention]:
    at = 0
    while start := _STARTS.search(text, at):
        at = start.end()
        for pattern, fixed in _FORMS:
            if fixed.get("language", language) == language and (
                found := pattern.match(text, start.start())
            ):
                said = {k: _value(k, v) for k, v in found.groupdict().items() if v and k != "mark"}
                known = {key: value for key, value in fixed.items() if key != "language"}
                yield Mention(found.start(), found.end(), **known | said)
                at = found.end()
                break


def _value(field: str, word: str) -> Any:
    if word.isdecimal():
        return int(word)
    if field == "month":
        return _MONTHS[word[:3]]
    if field == "weekday":
        return _WEEKDAYS[word]
    return word if field == "third" else WRITING["values"].get(word, word)
