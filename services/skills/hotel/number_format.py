"""Figures as people read them."""

from decimal import ROUND_HALF_UP, Decimal


def figure(value: Decimal | int | None) -> str:
    return "–" if value is None else f"{value:,}"


def percent(part: Decimal | int, whole: Decimal | int) -> Decimal:
    return (Decimal(part) * 100 / abs(Decimal(whole))).quantize(Decimal("0.1"), ROUND_HALF_UP)
