"""Decides which numbers in a sentence may be money, and which are counts or names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from counterfoil_text import MoneySpan, NumberSpan, Span
from counterfoil_text.normalize import BLANK, HAN, blank, either
from counterfoil_text.numerals import NUMBER
from skills.expenses.narration.words import WORDS, words

_LARGEST = Decimal(10**12)

_SUBJECT = either(" ".join(WORDS["categories"].values()))
_EQUIPMENT = either(WORDS["categories"]["equipment"])
_NOT_MONEY = re.compile(
    "|".join(
        [
            words("money", "idioms"),
            rf"(?<![\d.$€£¥])(?:\d{{2,}}w|[2458]k)(?= ?的?{_EQUIPMENT})",  # watts, and pixels
            r"(?<!\d)\d+(?:\.\d+)?(?:\"|'')",
            r"(?<=\bthe )\d\d?\.[0-5]\d(?= (?:train|bus|flight|ferry))",
            r"(?:(?<=flight )|(?<=航班号)|(?<=航班))[ :]?(?!rm|rs|at|to|on|is|of)[a-z]{2} \d{2,4}",
        ]
    )
)
_NUMBERED_SHOP = re.compile(words("money", "numbered_shop"))
_SUBJECT_WITH_PRICE = re.compile(rf"(?<![a-z\d])(?=[a-z]+-?\d){_SUBJECT}(?=-?\d)")
_SPENT = re.compile(rf"(?:{words('money', 'spent')}|{words('money', 'total')}|=)[ :了{BLANK}]*$")
_LABEL = re.compile(rf"{words('money', 'label')}[ :是为#]*$")
_UNPAID = re.compile(words("money", "unpaid") + " ?$")
_MEASURE = re.compile(words("money", "measure"))
_DINERS = re.compile(rf"{words('money', 'diners')}[ {BLANK}]+for $")
_FOLLOWER = re.compile(
    rf" ?(?![×*] ?[$¥€£])(?:$|[^\w' /-]|[/-]|{words('money', 'follower')}"
    rf"|{words('money', 'unit_after')}|x ?\d)"
)
_SUBJECT_NEXT, _SUBJECT_LAST = re.compile(f" ?{_SUBJECT}"), re.compile(f"{_SUBJECT}[ :]*$")
_LODGING_LAST = re.compile(either(WORDS["categories"]["lodging"]) + "[ #-]?$")
_ITEM_LAST = re.compile(rf"(?:{_SUBJECT}|{words('turns', 'another_leg')})[ :{BLANK}]*$")
_NEXT_ITEM = re.compile(
    rf"(?P<name> ?{HAN}{{1,6}}? ?| (?!people|ppl|pax|night)[a-z]+(?<![^u]s) | )[$€£¥]?{NUMBER}"
)
_NAME_LAST = re.compile(r"(?:[a-z]?[A-Z][A-Za-z]*|(?i:flight)) $")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    options: tuple[Decimal, ...]
    sign: str | None
    """The sign or name of its currency."""
    firm: bool
    """A currency or a verb such as "paid" shows that it is money."""
    unsure: bool
    """It is rough, or may be part of a name."""


def without_lookalikes(text: str) -> str:
    """Blanks what the span reader would take for a sum (双十一, "65w") or for a code ("taxi35")."""
    return _blanked(text, _NOT_MONEY, _SUBJECT_WITH_PRICE)


def _blanked(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda match: BLANK * len(match[0]), text)
    return text


def figures_in(spans: Sequence[Span[Any]], text: str, as_typed: str) -> Iterator[Figure]:
    """`text` is `as_typed` folded, with its dates blanked."""
    numbers = [span for span in spans if isinstance(span, MoneySpan | NumberSpan)]
    # The shop is blanked only here, because "March 7-11" is a range of days.
    text = _blanked(text, _NOT_MONEY, _NUMBERED_SHOP)
    for span in spans:
        if not isinstance(span, MoneySpan | NumberSpan):
            text = blank(text, span.start, span.end)
    for span in (span for span in numbers if text[span.end - 1] != BLANK):
        before, after = text[: span.start][-40:], text[span.end :]
        spent = bool(_SPENT.search(before))
        if isinstance(span, MoneySpan):
            if not spent and _is_a_measure(span, after):
                continue
            sign, doubtful = span.sign, False
        elif _is_bare_money(span, spent, before, after):
            sign, doubtful = None, not spent and _may_be_a_name(span, before, after, as_typed)
        else:
            continue
        negative = any(value < 0 for value in span.values)
        yield Figure(
            span.start,
            span.end,
            options=tuple(value for value in map(abs, span.values) if 0 < value < _LARGEST),
            sign=sign,
            firm=bool(sign) or spent,
            unsure=doubtful or negative or span.rough or _is_a_piece(span, text),
        )


def _may_be_a_name(span: NumberSpan, before: str, after: str, as_typed: str) -> bool:
    """Whether the number may name a product or a flight, as in "iPhone 15", "65W" and "INN12"."""
    if re.fullmatch(r"\d{2,} ?w", span.text):
        return True
    if span.text.isdigit() and re.search(r"[A-Z]{2}-?$", as_typed[: span.start][-3:]):
        return True
    name = BLANK not in before[-2:] and _NAME_LAST.search(as_typed[: span.start][-40:])
    return bool(name and span.text.isdigit()) and (
        before.endswith("flight ")
        or not _SUBJECT_LAST.search(before)
        or bool(_SUBJECT_NEXT.match(after))
    )


def _is_a_piece(span: Span[Decimal], text: str) -> bool:
    """Whether the number is part of a longer one, such as $.99, $1.5M, 1O5 or 1 200 元."""
    digit = re.search(r"\d", span.text)
    start = span.start + (digit.start() if digit else 0)
    before, rest = text[:start][-40:], text[start:]
    return bool(
        re.search(r"[$€£¥] ?\.$|\d[ol]$", before)
        or (re.search(r"(?<![\d.a-z])\d\d? $", before) and re.match(r"\d{3}(?!\d)", rest))
        or re.match(r"[\d.]+ ?m(?:il)?(?![a-z])", rest)
    )


def _is_a_measure(span: MoneySpan, after: str) -> bool:
    """块 also counts batteries, 米 measures cable, and pounds weigh coffee."""
    if not span.text.endswith(span.sign):
        return False
    if span.sign in ("块", "刀"):
        few = all(value < 10 for value in span.values)
        return (few or span.sign != "块") and not _FOLLOWER.match(after)
    return span.sign == "米" or (span.sign.startswith("pound") and after.startswith(" of "))


def _is_bare_money(span: NumberSpan, spent: bool, before: str, after: str) -> bool:
    number = span.text[:-1] if span.rough else span.text
    priced = bool(re.fullmatch(r"[\d,]+\.\d\d", number))
    if re.fullmatch(r"0\d+|\d{8,}", number) or (_LABEL.search(before) and not priced):
        return False
    if _LODGING_LAST.search(before) and re.fullmatch(r"\d", number):  # Hotel 2, Motel 6
        return False
    if _DINERS.search(before) and not priced and all(n <= 12 for n in span.values):
        return False
    # A numeral in words, with no scale, is most often part of a word, or a count.
    alone = not spent and not re.search(r"\d|[十百千万拾佰仟]", number)
    if alone and (not number.isascii() or all(n < 10 for n in span.values)):
        return False
    if _UNPAID.search(before) and not priced:
        return False
    if _FOLLOWER.match(after):
        return len(number) > 1 or number.isdigit() or not re.match(HAN, after)
    subject = _SUBJECT_NEXT.match(after)
    if _in_a_list(before, after):
        return True
    if _MEASURE.match(after.lstrip()) and not (priced and subject):
        return False
    if (spent or priced) and re.match(f" ?{HAN}", after) and re.search(r"\d\d|[十百千万]", number):
        return True
    counted = all(n < 10 for n in span.values) or bool(subject and subject[0].endswith("s"))
    return bool(subject) and (priced or not counted)


def _in_a_list(before: str, after: str) -> bool:
    """Whether the number is a price in a list without commas: 午饭25晚饭40 or "bus 3 coffee 4"."""
    item = _NEXT_ITEM.match(after)
    if not (item and _ITEM_LAST.search(before)):
        return False
    name = item["name"].strip()
    return bool(re.fullmatch(_SUBJECT, name)) or not (_MEASURE.match(name) or _SPENT.search(name))
