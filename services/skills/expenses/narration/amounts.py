"""Gives each figure a role, such as total or tip, and chooses the amount that was spent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from counterfoil_text.normalize import BLANK
from counterfoil_text.numerals import NUMBER, integer
from skills.expenses.narration.figures import Figure
from skills.expenses.narration.slots import Slot
from skills.expenses.narration.words import words

Role = Literal["plain", "total", "net", "unit", "extra", "discount", "aside"]

CLAUSE_END = re.compile(r"[,;!?。\n(]|\.(?!\d)|\bbut\b|\band\b|但是?")
CORRECTION = re.compile(words("turns", "correction"))
DENIED = re.compile(rf"{words('money', 'denied')} ?(?:on )?$")

_LINK = rf"(?:[ :了是为要在{BLANK}]|{words('money', 'spent')}|\b(?:of|the|an?|it|i|just|only)\b)*$"
_BEFORE = {
    key: re.compile(words("money", key) + _LINK)
    for key in ("aside", "net", "total", "unit", "discount", "extra", "rough")
}
_AFTER = {
    key: re.compile(" ?" + words("money", f"{key}_after"))
    for key in ("aside", "included", "net", "total", "unit", "discount", "extra", "rough")
}
_INCLUDED, _TENDERED = (re.compile(words("money", key)) for key in ("included", "tendered"))
_SHARED = re.compile(words("money", "shared"))
_TIMES = words("money", "times")
_RANGE = re.compile(r" ?(?:[-~到至]|to|or|还是|或者?是?) ?")
_COUNT = re.compile(
    rf"(?<![每\d.])({NUMBER}) ?(?:[个位名]?人|[晚天张间个本份件盒箱杯瓶台支包夜位]"
    r"|[a-z]+s\b|night|people|of us|[x×*])"
    rf"|{_TIMES} ?(\d+)"
)
_SEVERAL = rf"(?<![\d.])(?!(?:1|one|一)(?![\d十百千])){NUMBER}"
_SO_MANY_AT = re.compile(rf"{_SEVERAL}(?: [a-z]+){{1,2}}[ {BLANK}]+(?:at|@) ?$")
_SO_MANY = re.compile(rf"{_SEVERAL}(?: |[张个本份件盒间杯瓶])$")
_ADJUSTED = re.compile(words("money", "adjusted"))
_CENT = Decimal("0.01")


@dataclass(frozen=True)
class Amount:
    figure: Figure
    role: Role
    rough: bool

    @property
    def value(self) -> Decimal:
        return self.figure.options[0] if self.figure.options else Decimal(0)


def amounts_of(figures: Sequence[Figure], text: str) -> list[Amount]:
    """Leaves out the figures that the sentence corrects, denies or mentions only in passing."""
    kept: list[Amount] = []
    for index, figure in enumerate(figures):
        gap = text[figures[index - 1].end if index else 0 : figure.start]
        before, after = CLAUSE_END.split(gap)[-1], text[figure.end :]
        role = _role(before, after)
        sentence = re.split(r"[;。\n]|\. ", text[: figure.start])[-1]
        within = index and ("其中" in sentence or _INCLUDED.search(before))
        converted = index and "(" in gap[:3] and figure.sign != figures[index - 1].sign
        if DENIED.search(before) or role == "aside" or converted:
            continue
        if within and role not in ("total", "net"):
            continue
        replaces = CORRECTION.search(gap) or (gap == " to " and re.search("change|from", text))
        if kept and replaces and not _only_an_afterthought(gap):
            role = kept.pop().role if role == "plain" else role
        ranged = bool(index and _RANGE.fullmatch(gap) and not replaces)
        rough = ranged or bool(_BEFORE["rough"].search(before) or _AFTER["rough"].match(after))
        kept.append(Amount(figure, role, rough))
    return kept


def _only_an_afterthought(gap: str) -> bool:
    return bool(re.search(r"\b(?:also|plus|forgot)\b|还有|另外|漏了", gap))


def _role(before: str, after: str) -> Role:
    if _AFTER["aside"].match(after) or _AFTER["included"].match(after):
        return "aside"
    if _TENDERED.search(before) and re.search("找|change", after):
        return "aside"
    if _AFTER["unit"].match(after) or re.match(rf" ?{_TIMES} ?\d", after):
        return "unit"
    if re.search(rf"[\d{BLANK}] ?{_TIMES} ?$", before):
        return "unit"
    if _SO_MANY_AT.search(before) and not _AFTER["total"].match(after):
        return "unit"
    if _SO_MANY.search(before) and re.match(r"的| (?:[a-z]+ )?[a-z]{2,}s\b", after):
        return "unit"
    roles: tuple[Role, ...] = ("aside", "net", "unit", "total", "discount", "extra")
    for role in roles:
        if _BEFORE[role].search(before) or (role != "aside" and _AFTER[role].match(after)):
            return role
    return "total" if before.rstrip().endswith("=") else "plain"


def choose_amount(amounts: Sequence[Amount], text: str, start: int, as_typed: str) -> Slot[Decimal]:
    """The amount of one expense, whose `text` begins at `start` of `as_typed`."""
    if not amounts:
        return Slot()
    by_role = {role: [a for a in amounts if a.role == role] for role in ("net", "total", "plain")}
    parts = [a for a in amounts if a.role in ("extra", "discount")]
    chosen = by_role["net"][-1:] or by_role["total"] or by_role["plain"]
    said = ", ".join(as_typed[a.figure.start : a.figure.end] for a in chosen or amounts)
    if not chosen and len(amounts) == len(parts) == 1 and parts[0].role == "extra":
        chosen, parts = parts, []  # a tip or a fee is the whole expense
    if not chosen:
        return _from_unit_price(amounts[0], text, said)

    best = max(chosen, key=lambda amount: amount.value)
    options = tuple(dict.fromkeys(value for a in chosen for value in a.figure.options))
    later = [a for a in parts if best.role == "plain" or a.figure.start > best.figure.start]
    if later and best.role != "net":
        change = sum(a.value if a.role == "extra" else -a.value for a in later)
        adjusted = (best.value + change,) if best.value + change > 0 else ()
        return Slot(said=said, doubt="several", options=(*adjusted, *options))
    if any(a.rough or a.figure.unsure for a in chosen) or not options:
        return Slot(said=said, doubt="unclear", options=options)
    if len(options) > 1:
        together = (sum(options, Decimal(0)),) if len(chosen) > 1 else ()
        return Slot(said=said, doubt="several", options=(*options, *together))
    if best.value != best.value.quantize(_CENT):
        return Slot(said=said, doubt="unclear")
    rest = text[best.figure.end - start :]
    if best.role == "plain" and _ADJUSTED.search(rest):
        return Slot(said=said, doubt="several", options=options)
    outweighed = best.role != "net" and any(a.value > best.value for a in amounts if a.figure.firm)
    if outweighed or (best.role != "net" and _SHARED.search(text)):
        return Slot(said=said, doubt="several", options=tuple(a.value for a in amounts))
    return Slot(best.value, said)


def _from_unit_price(price: Amount, text: str, said: str) -> Slot[Decimal]:
    """Price times count is only offered as an option: a tax or a second count may be missing."""
    counts = {integer(match[1] or match[2]) for match in _COUNT.finditer(text)} - {0}
    if price.role != "unit" or not price.value:
        return Slot(said=said, doubt="unclear")
    monthly = not counts and re.search("month|月", text)
    if (monthly or counts == {1}) and not price.rough and not re.search("一[人位]", text):
        return Slot(price.value, said)
    return Slot(
        said=said, doubt="unit_price", options=tuple(price.value * n for n in sorted(counts - {1}))
    )
