"""Averages and percentages of the figures that arr-ingest gives."""

from decimal import ROUND_HALF_UP, Decimal

_TENTH = Decimal("0.1")


def average(total: Decimal | int, count: int) -> Decimal:
    """Money keeps its decimals. A number of rooms gets one decimal."""
    precision = total if isinstance(total, Decimal) else _TENTH
    return (Decimal(total) / count).quantize(precision, ROUND_HALF_UP)


def percent(part: Decimal | int, whole: Decimal | int) -> Decimal:
    return (Decimal(part) * 100 / abs(Decimal(whole))).quantize(_TENTH, ROUND_HALF_UP)
