"""Percentages: 12.5%, "ten per cent", "75 basis points", 百分之十五, 三成半."""

import re
from collections.abc import Iterator
from decimal import Decimal

from counterfoil_text.money import MINUS
from counterfoil_text.normalize import first_matches
from counterfoil_text.numerals import HAN_DIGIT, NUMBER, integer, values_of
from counterfoil_text.spans import PercentSpan

_PERCENT_IN = {"千": "0.1", "‰": "0.1", "万": "0.01", "b": "0.01", "成": "10"}
_UNIT = r"[%‰]|per ?cent|pct\b|basis points?|bps\b"
_FORMS = [
    rf"(?P<unit>[百千万])分之(?P<number>{NUMBER})",
    # Without the look ahead, a long run of numerals would be read again from each of its places.
    rf"(?<![\d.])(?=.{{1,40}}?(?:{_UNIT}))(?P<number>half a|{NUMBER}) ?(?P<unit>{_UNIT})",
    rf"(?<![\d十百])(?P<number>\d|{HAN_DIGIT})(?P<unit>成)(?P<tenths>半|\d(?!\d)|{HAN_DIGIT})?"
    "(?![本都人员品交功立果不])",
]
_PERCENTAGES = [re.compile(f"(?P<minus>{MINUS})?{form}") for form in _FORMS]


def percentages_in(text: str) -> Iterator[PercentSpan]:
    """`text` is folded."""
    for match in first_matches(_PERCENTAGES, text):
        yield PercentSpan(*match.span(), match[0], _values(match))


def _values(match: re.Match[str]) -> tuple[Decimal, ...]:
    counts = (Decimal("0.5"),) if match["number"] == "half a" else values_of(match["number"])
    if re.fullmatch(r"\d+\.\d+", match["number"]):
        counts = (Decimal(match["number"]),)  # nobody means 1,125% by 1.125%
    tenths = match.groupdict().get("tenths") or "0"
    unit, extra = Decimal(_PERCENT_IN.get(match["unit"][0], 1)), integer(tenths.replace("半", "5"))
    return tuple((count * unit + extra) * (-1 if match["minus"] else 1) for count in counts)
