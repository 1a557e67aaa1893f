"""Rounding: half up, to the currency's minor unit."""

from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from iso4217 import Currency

_EXACT = Context(prec=60, rounding=ROUND_HALF_UP)


@lru_cache(1024)
def minor_digits(currency: str) -> int:
    """By ISO 4217. A hotel's own code, such as RMB, has two."""
    try:
        digits: int | None = Currency(currency).exponent
    except ValueError:
        return 2
    return 2 if digits is None else digits


def rounded(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-minor_digits(currency)), context=_EXACT)


def average(revenue: Decimal, room_nights: int, currency: str) -> Decimal | None:
    return rounded(_EXACT.divide(revenue, room_nights), currency) if room_nights else None
