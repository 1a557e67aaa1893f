"""Finds the total of a receipt: labels give the candidates, and its arithmetic confirms one."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from counterfoil_text import ReadingPolicy
from counterfoil_text.money import amounts_in
from skills.expenses.receipts.extraction import LABELS

_RANKS = [re.compile(pattern) for pattern in LABELS["total"]["ranks"]]
_ROW = {name: re.compile(p) for name, p in LABELS["total"].items() if name != "ranks"}
_PRICE = re.compile(
    r"(?<![\d.,])(\d{1,3}(?:[,.]\d{3})+|\d{1,9}) ?[.,] ?(\d\d)(?![\d%]|[.,/-]\d| %)"
)
_SIGNED = re.compile(r"[¥$€£₩] ?(\d[\d,]{0,11}(?:\.\d)?)(?![\d.])|(\d[\d,]{0,11}(?:\.\d)?) ?[元円]")
_WHOLE = re.compile(r"[ :](\d[\d,]{0,11}(?:\.\d)?)$")
_IN_CAPITALS = re.compile(
    "[壹贰叁肆伍陆柒捌玖拾][零壹贰叁肆伍陆柒捌玖拾佰仟万]*[元圆][零壹贰叁肆伍陆柒捌玖角分]*"
)
_ROWS_OF_SUMS = 6


class Total(NamedTuple):
    value: Decimal
    row: int
    sure: bool


def prices(row: str) -> list[Decimal]:
    found = [re.sub("[,.]", "", units) + "." + cents for units, cents in _PRICE.findall(row)]
    return [Decimal(n.replace(",", "")) for n in found or map("".join, _SIGNED.findall(row))]


def total_of(rows: Sequence[str]) -> Total | None:
    """`rows` are folded."""
    labelled = list(_labelled(rows))
    for row, text in enumerate(rows):
        # The sum in capital numerals is there to be harder to alter than the one in digits.
        if capitals := _IN_CAPITALS.search(text):
            for span in amounts_in(capitals[0], ReadingPolicy()):
                printed = [value for rank, _, value in labelled if rank == 0]
                if span.value and (span.value in printed or not printed):
                    return Total(span.value, row, sure=True)
    paid = dict(_payments(rows))
    if not labelled:
        lone = {price: row for row, text in enumerate(rows) for price in prices(text) if price}
        only = paid or (lone if len(lone) == 1 else {})
        return next((Total(value, row, sure=False) for value, row in only.items()), None)

    def weight(candidate: tuple[int, int, Decimal]) -> tuple[int, int]:
        rank, row, value = candidate
        rounded = row > 0 and bool(_ROW["rounding"].search(rows[row - 1]))
        return 4 * (rank == 0) + 3 * (value in paid) + 2 * rounded - rank, row

    rank, row, value = max(labelled, key=weight)
    if value in paid:
        return Total(value, row, sure=True)
    if final := _final_sum(rows, row, value):
        return final
    rivals = {other for other_rank, _, other in labelled if other_rank <= rank}
    alone = len(rivals) == 1 and rank < len(_RANKS) - 1
    sums = (_final_sum(rows, above, start) for _, above, start in labelled if above < row)
    summed = any(total and total.value == value for total in sums)
    changed = any(_price_after("change", text) for text in rows)
    return Total(value, row, sure=summed or (alone and not (paid and changed)))


def _final_sum(rows: Sequence[str], start: int, value: Decimal) -> Total | None:
    """A figure in the next rows that equals `value` plus tax, tip or rounding."""
    sums, found = {value}, None
    for row, text in enumerate(rows[start + 1 : start + 1 + _ROWS_OF_SUMS], start + 1):
        if _ROW["tax_table"].search(text):
            break
        if not (printed := prices(text)):
            continue
        if (last := printed[-1]) in sums - {value}:
            found, sums = Total(last, row, sure=True), {last}
        elif _ROW["rounding"].search(text) and last < 1:
            sums |= {total + sign * last for total in sums for sign in (1, -1)}
        elif _ROW["added"].search(text):
            sums |= {total + last for total in sums}
    return found


def _labelled(rows: Sequence[str]) -> Iterator[tuple[int, int, Decimal]]:
    """The rank, row and value of each figure that is labelled as a total. Rank 0 is the surest."""
    for row, text in enumerate(rows):
        if _ROW["tax_table"].search(text) and row > len(rows) / 2:
            return
        label = next(filter(None, (pattern.search(text) for pattern in _RANKS)), None)
        if label is None:
            continue
        rank = len(_RANKS) - 1 if _ROW["subtotal"].search(text) else _RANKS.index(label.re)
        rest = text[label.start() :]
        if rank and _ROW["not_it"].search(text if text.isascii() else rest[:8]):
            continue
        values = prices(rest) or [Decimal(n.replace(",", "")) for n in _WHOLE.findall(rest)]
        below = rows[row + 1] if row + 1 < len(rows) else ""
        if not values and len(re.findall(r"[^\W\d]", below)) <= 3:
            values = prices(below)
        if len(values) == 2 and text.startswith("合计") and text.count("¥") == 2:
            yield rank, row, sum(values, Decimal(0))  # an invoice's amount, and its tax
        elif values and values[0] and (len(values) == 1 or not rank or not text.isascii()):
            yield rank, row, values[0]


def _payments(rows: Sequence[str]) -> Iterator[tuple[Decimal, int]]:
    """The sums paid, with their rows: a card payment, or the cash less the change."""
    change = next(filter(None, (_price_after("change", text) for text in rows)), Decimal(0))
    for row, text in enumerate(rows):
        if value := _price_after("card", text):
            yield value, row
        elif (value := _price_after("tendered", text)) and value > change:
            yield value - change, row


def _price_after(label: str, text: str) -> Decimal | None:
    match = _ROW[label].search(text)
    return next(iter(prices(text[match.end() :])), None) if match else None
