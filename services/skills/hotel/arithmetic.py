"""Sums, averages and percentages of the figures that arr-ingest gives."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from counterfoil_contracts.arr_ingest.periods import PeriodFigures

_TENTH = Decimal("0.1")


def average(total: Decimal | int, count: int) -> Decimal:
    """Money keeps its decimals. A number of rooms gets one decimal."""
    precision = total if isinstance(total, Decimal) else _TENTH
    return (Decimal(total) / count).quantize(precision, ROUND_HALF_UP)


def percent(part: Decimal | int, whole: Decimal | int) -> Decimal:
    return (Decimal(part) * 100 / abs(Decimal(whole))).quantize(_TENTH, ROUND_HALF_UP)


def add_up(parts: Sequence[PeriodFigures]) -> PeriodFigures:
    """The parts must be in one currency."""
    nights = sum(part.room_nights for part in parts)
    revenue = sum((part.revenue for part in parts), Decimal(0))
    opera_revenue = sum((part.opera_revenue for part in parts), Decimal(0))
    return PeriodFigures(
        currency=parts[0].currency,
        rooms=sum(part.rooms for part in parts),
        rooms_sold=sum(part.rooms_sold for part in parts),
        room_nights=nights,
        revenue=revenue,
        arr=average(revenue, nights) if nights else None,
        opera_revenue=opera_revenue,
        opera_arr=average(opera_revenue, nights) if nights else None,
    )
