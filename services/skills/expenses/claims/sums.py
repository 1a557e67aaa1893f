"""A claim's currency and total. A person enters each exchange rate: none is looked up."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from counterfoil_contracts.orchestrator.expenses import Line


def currency_of(lines: Sequence[Line], base_currency: str) -> str:
    """A claim that is all in one currency, with no rate, is paid in that currency."""
    currencies = {line.currency for line in lines}
    return (
        currencies.pop()
        if len(currencies) == 1 and not any(x.rate for x in lines)
        else base_currency
    )


def value_in(currency: str, line: Line) -> Decimal | None:
    """The line's amount in the claim's `currency`, or None if it needs a rate."""
    if line.currency == currency:
        return line.amount
    return line.rate and (line.amount * line.rate).quantize(Decimal("0.01"), ROUND_HALF_UP)


def total_in(currency: str, lines: Sequence[Line]) -> Decimal:
    return sum((value_in(currency, line) or Decimal(0) for line in lines), Decimal("0.00"))
