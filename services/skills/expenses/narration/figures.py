"""The numbers in a sentence that may be money, apart from counts, times and codes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from skills.expenses.narration.currencies import CURRENCY
from skills.expenses.narration.numerals import ENGLISH, HAN_DIGIT, NUMBER, readings
from skills.expenses.narration.words import BLANK, HAN, WORDS, blank, either, words

LARGEST = Decimal(10**12)

_SUBJECT = either(" ".join(WORDS["categories"].values()))
_EQUIPMENT = either(WORDS["categories"]["equipment"])
_DIGIT = rf"(?:\d|{HAN_DIGIT})"
_UNCOUNTED = r"(?![\d.个人位张次晚天份杯瓶本件点十百千万]|(?<=一)[共起])"
_FIGURE = re.compile(
    rf"(?:(?P<before>(?![元圆块米刀欧镑]){CURRENCY})[ :]?(?:[$¥] ?)?)?"
    rf"(?P<number>(?(before)\d{{1,3}}(?: \d{{3}})+(?![\d,])(?:\.\d\d)?(?! ?{HAN})|(?!))|{NUMBER})"
    rf"(?P<rough>[多来几余])?"
    rf"(?: ?(?P<cents_only>[毛角](?:{_DIGIT}分?)?钱?|cents?\b|pence\b)"
    rf"| ?(?P<after>(?!(?<= )[$€£¥]\d){CURRENCY})(?(before)(?! ?\d))"
    rf"(?P<change>(?<=[元圆块])(?:半|零?{_DIGIT}[毛角](?:{_DIGIT}分?)?|零{_DIGIT}分?"
    rf"|(?:\d\d|{_DIGIT}){_UNCOUNTED}| \d(?= ?[毛角,。]|$))"
    rf"|(?: and)? (?:{ENGLISH}|\d\d?) (?:cents?|pence)\b"
    rf"|(?<=[a-z]) (?:{ENGLISH}|\d\d)(?= ?(?:[,.{BLANK}](?!\d)|$|for\b|on\b)))?"
    rf"(?: ?\(?(?P<named>(?![元圆块米$¥]){CURRENCY})(?! ?\d)\)?)?)?"
)
_NOT_MONEY = re.compile(
    "|".join(
        [
            words("money", "idioms"),
            r"(?<![\d.])\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?",
            r"(?<![\d$])\d\d?(?:\.\d\d)? ?(?:[ap]\.?m\b|o'clock)",
            rf"(?:\d\d?|[一二两三四五六七八九十]{{1,3}})点(?!{HAN_DIGIT}+[元块万千])"
            r"(?:半|钟|多|(?:\d\d?|[零一二三四五六七八九十]{1,3})分|[0-5]\d(?![\d.元块]))?",
            rf"(?<![a-z\d])(?!{CURRENCY}|{_SUBJECT}|x\d)[a-z]+-?\d+(?:[a-z-]+\d*)*",
            r"\d+(?:\.\d+)? ?(?:%|percent)",
            r"\d+(?:-\d+){2,}",
            rf"(?<![\d.$€£¥])(?:\d{{2,}}w|[2458]k)(?= ?的?{_EQUIPMENT})",  # watts, and pixels
            r"\d+(?:\.\d+)?(?:\"|'')",
            r"(?<=\bthe )\d\d?\.[0-5]\d(?= (?:train|bus|flight|ferry))",
            r"(?:(?<=flight )|(?<=航班号)|(?<=航班))[ :]?(?!rm|rs|at|to|on|is|of)[a-z]{2} \d{2,4}",
        ]
    )
)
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
    """Of its currency."""
    firm: bool
    """A currency or a verb such as "paid" shows that it is money."""
    unsure: bool
    """It is rough, or may be part of a name."""


def figures_in(text: str, as_typed: str) -> Iterator[Figure]:
    """`text` is `as_typed` folded, with its dates blanked."""
    for match in _NOT_MONEY.finditer(text):
        text = blank(text, *match.span())
    for match in _FIGURE.finditer(text):
        before, after = text[: match.start()][-40:], text[match.end() :]
        sign = match["named"] or match["before"] or match["after"]
        if match["before"] in ("$", "¥") and match["after"] not in (None, "元", "块"):
            sign = match["after"]
        spent = bool(_SPENT.search(before))
        marked = bool(sign or match["cents_only"])
        if _counts(match, spent, after) if marked else not _bare_money(match, spent, before, after):
            continue
        if sign is None and match["cents_only"]:
            sign = {"c": "$", "p": "£"}.get(match["cents_only"][0], "元")
        name = BLANK not in before[-2:] and _NAME_LAST.search(as_typed[: match.start()][-40:])
        named = bool(name and not marked and not spent and match["number"].isdigit()) and (
            before.endswith("flight ")
            or not _SUBJECT_LAST.search(before)
            or bool(_SUBJECT_NEXT.match(after))
        )
        negative = bool(re.search(r"(?:^|[^\w -]| |[了是])[-−负]$", before))
        watts = not (marked or spent) and bool(re.fullmatch(r"\d{2,} ?w", match["number"]))
        yield Figure(
            *match.span(),
            options=tuple(value for value in _values(match) if 0 < value < LARGEST),
            sign=sign,
            firm=marked or spent,
            unsure=named or negative or watts or bool(match["rough"]) or _is_a_piece(match),
        )


def _is_a_piece(match: re.Match[str]) -> bool:
    """Of a longer number, such as $.99, $1.5M, 1O5 or 1 200 元."""
    before, rest = match.string[: match.start("number")], match.string[match.start("number") :]
    return bool(
        re.search(r"[$€£¥] ?\.$|\d[ol]$", before)
        or (re.search(r"(?<![\d.a-z])\d\d? $", before) and re.match(r"\d{3}(?!\d)", rest))
        or re.match(r"[\d.]+ ?(?:m|mn|bn|lakhs?|crores?|亿)(?![a-z])", rest)
    )


def _counts(match: re.Match[str], spent: bool, after: str) -> bool:
    """块 also counts batteries, 米 measures cable, and pounds weigh coffee."""
    if match["before"] or match["change"] or spent:
        return False
    if match["after"] == "米":
        return True
    if match["after"] in ("块", "刀"):
        few = all(value < 10 for value in readings(match["number"]))
        return (few or match["after"] != "块") and not _FOLLOWER.match(after)
    return after.startswith(" of ") and (match["after"] or "").startswith("pound")


def _bare_money(match: re.Match[str], spent: bool, before: str, after: str) -> bool:
    number = match["number"]
    priced = bool(re.fullmatch(r"[\d,]+\.\d\d", number))
    if re.fullmatch(r"0\d+|\d{8,}", number) or (_LABEL.search(before) and not priced):
        return False
    if _DINERS.search(before) and not priced and all(n <= 12 for n in readings(number)):
        return False
    # A numeral that stands alone is most often part of a word, or a count.
    alone = not spent and not re.search(r"\d|[十百千万拾佰仟]", number)
    if alone and (not number.isascii() or all(n < 10 for n in readings(number))):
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
    counted = all(n < 10 for n in readings(number)) or bool(subject and subject[0].endswith("s"))
    return bool(subject) and (priced or not counted)


def _in_a_list(before: str, after: str) -> bool:
    """One with no commas, such as 午饭25晚饭40 or "bus 3 coffee 4"."""
    item = _NEXT_ITEM.match(after)
    if not (item and _ITEM_LAST.search(before)):
        return False
    name = item["name"].strip()
    return bool(re.fullmatch(_SUBJECT, name)) or not (_MEASURE.match(name) or _SPENT.search(name))


def _values(match: re.Match[str]) -> tuple[Decimal, ...]:
    values = readings(re.sub(r"(?<=\d) (?=\d)", "", match["number"]))
    if small := match["cents_only"]:
        if small.isascii():
            return tuple(value / 100 for value in values)
        return tuple(value / 10 + _change(f"零{small[1:]}") for value in values)
    return tuple(value + _change(match["change"]) if match["change"] else value for value in values)


def _change(text: str) -> Decimal:
    """What follows the unit: 五毛, 零五分, 半, "and fifty cents"."""
    if re.match(r" (?!\d$)", text):
        cents = readings(re.sub("^ (?:and )?| (?:cents?|pence)$", "", text))
        return cents[0] / 100 if cents else Decimal(0)
    digits = re.findall(_DIGIT, re.sub("^零(?=.[毛角])", "", text.replace("半", "5")))
    return Decimal("0." + "".join(str(readings(digit)[0]) for digit in digits))
