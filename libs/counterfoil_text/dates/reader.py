"""The date spans of a text."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from counterfoil_text.calendar import Days
from counterfoil_text.dates.combiner import expressions_in, joined
from counterfoil_text.dates.grammar import DateExpression
from counterfoil_text.dates.resolver import possible_days
from counterfoil_text.numerals import with_digits
from counterfoil_text.policy import ReadingPolicy
from counterfoil_text.spans import Span


@dataclass(frozen=True)
class DateSpan(Span[Days]):
    kind = "date"
    written: DateExpression
    """The parts that the text gave, such as a weekday, or a month without a year."""


def dates_in(text: str, today: date, policy: ReadingPolicy) -> list[DateSpan]:
    """`text` is folded. Each end of a range is a span of its own."""
    digits = with_digits(text)
    expressions = [said for said in expressions_in(digits.text, policy) if not said.so_far]
    for one, next in pairwise(expressions):
        if one.day and next.day and one.day < next.day and joined("range", one, next, digits.text):
            _share_month(one, next)
    spans = []
    for said in expressions:
        start, end = digits.origin(said.start, said.end)
        spans.append(
            DateSpan(start, end, text[start:end], possible_days(said, today, policy), said)
        )
    certain = [span for span in spans if not span.written.fallback]
    if any(span.written.day or any(days.count == 1 for days in span.values) for span in certain):
        return certain
    return [span for span in spans if span.values or not span.written.fallback]


def _share_month(one: DateExpression, next: DateExpression) -> None:
    """A range may say its month and year once: "4-6 March 2025"."""
    for name in ("month", "months_back", "year", "short_year", "years_back"):
        for taker, giver in ((one, next), (next, one)):
            if getattr(taker, name) is None:
                setattr(taker, name, getattr(giver, name))
