"""Divides a message into spans that don't overlap."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from counterfoil_text.currencies import CURRENCY
from counterfoil_text.dates.reader import dates_in
from counterfoil_text.money import amounts_in
from counterfoil_text.normalize import blank, fold, traced_plain
from counterfoil_text.percentages import percentages_in
from counterfoil_text.policy import ReadingPolicy
from counterfoil_text.spans import IdentifierSpan, Span
from counterfoil_text.times import times_in

_DEFAULT = ReadingPolicy()
_EMAIL = re.compile(r"(?<![a-z\d._+-])[a-z\d._+-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}")
_CODE = re.compile(
    rf"(?<![a-z\d])(?=[a-z]+-?\d)(?!{CURRENCY}|x\d)[a-z]+-?\d[a-z\d-]*|(?<!\d)\d+(?:-\d+){{2,}}"
)


def read_spans(message: str, today: date, policy: ReadingPolicy = _DEFAULT) -> list[Span[Any]]:
    """The dates, times, percentages, identifiers, sums and other numbers of a message, in order."""
    traced = traced_plain(message)
    text = fold(traced.text)
    found: list[Span[Any]] = []
    # Each reader sees only what the earlier ones have left.
    for reader in (
        partial(_identifiers_in, _EMAIL),
        partial(dates_in, today=today, policy=policy),
        percentages_in,
        times_in,
        partial(_identifiers_in, _CODE),
        partial(amounts_in, policy=policy),
    ):
        for taken in reader(text):
            found.append(taken)
            text = blank(text, taken.start, taken.end)
    spans: list[Span[Any]] = []
    for span in sorted(found, key=lambda span: span.start):
        start, end = traced.origin(span.start, span.end)
        if spans and start < spans[-1].end:  # one character, such as ½, became two numbers
            start, span = spans.pop().start, replace(span, values=())
        spans.append(replace(span, start=start, end=end, text=message[start:end]))
    return spans


def _identifiers_in(pattern: re.Pattern[str], text: str) -> Iterator[IdentifierSpan]:
    return (IdentifierSpan(*m.span(), m[0], (m[0],)) for m in pattern.finditer(text))
