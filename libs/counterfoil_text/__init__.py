"""Reads dates, times, money and numbers in Chinese and English messages.

>>> from datetime import date
>>> spans = read_spans("4 apr 60 euros, 2 people", today=date(2026, 4, 15))
>>> [(span.kind, span.text, str(span.value)) for span in spans]
[('date', '4 apr', '2026-04-04'), ('money', '60 euros', '60'), ('number', '2', '2')]

An ambiguous span has no `value`. Ask which of its `values` is meant, or settle it with a policy:

>>> [span] = read_spans("3/4", date(2026, 4, 15))
>>> span.value, [str(day) for day in span.values]
(None, ['2026-03-04', '2026-04-03'])
>>> [span] = read_spans("3/4", date(2026, 4, 15), ReadingPolicy(order="day_first"))
>>> str(span.value)
'2026-04-03'

docs/text.md is the reference.
"""

from counterfoil_text.calendar import Days
from counterfoil_text.dates.reader import DateSpan
from counterfoil_text.language import language_of
from counterfoil_text.normalize import fold, plain
from counterfoil_text.periods import periods_in
from counterfoil_text.policy import ReadingPolicy
from counterfoil_text.reader import read_spans
from counterfoil_text.spans import (
    IdentifierSpan,
    MoneySpan,
    NumberSpan,
    PercentSpan,
    Span,
    TimeSpan,
)

__all__ = [
    "DateSpan",
    "Days",
    "IdentifierSpan",
    "MoneySpan",
    "NumberSpan",
    "PercentSpan",
    "ReadingPolicy",
    "Span",
    "TimeSpan",
    "fold",
    "language_of",
    "periods_in",
    "plain",
    "read_spans",
]
