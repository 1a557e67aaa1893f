"""From sums to the values that are shown: divide first, and round once."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from arr_ingest.figures.selection import Sums
from arr_ingest.processor.money import rounded
from counterfoil_contracts.arr_ingest.figure_labels import KINDS
from counterfoil_contracts.arr_ingest.figures import Metric

Values = dict[Metric, int | Decimal | None]

DIVISORS: dict[Metric, Metric] = {
    "occupancy": "rooms_available",
    "adr": "rooms_occupied",
    "revpar": "rooms_available",
    "arr": "room_nights",
    "opera_arr": "room_nights",
    "length_of_stay": "rooms_sold",
}
_WHOLE, _HUNDREDTH = Decimal(1), Decimal("0.01")


def with_divisors(metrics: Iterable[Metric]) -> tuple[Metric, ...]:
    needed = (name for metric in metrics for name in (metric, DIVISORS.get(metric, metric)))
    return tuple(dict.fromkeys(needed))


def values_of(sums: Sums, metrics: Iterable[Metric], currency: str) -> Values:
    return {metric: _value(sums, metric, currency) for metric in metrics}


def changes(ours: Values, theirs: Values) -> tuple[Values, Values]:
    """The differences between values as they are shown, and each as a percentage."""
    change: Values = dict.fromkeys(ours)
    percent: Values = dict.fromkeys(ours)
    for metric, now in ours.items():
        if now is not None and (before := theirs[metric]) is not None:
            change[metric] = now - before
            if before:
                percent[metric] = _round((now - before) * 100 / abs(Decimal(before)), _HUNDREDTH)
    return change, percent


def _value(sums: Sums, metric: Metric, currency: str) -> int | Decimal | None:
    divisor = Decimal(sums.get(DIVISORS[metric], 0) if metric in DIVISORS else 1)
    if metric not in sums or not divisor:
        return None
    exact = Decimal(sums[metric]) / divisor
    if KINDS[metric] == "money":
        return rounded(exact, currency) + 0  # adding zero turns -0.00 into 0.00
    return _round(exact, _HUNDREDTH) if metric in DIVISORS else int(_round(exact, _WHOLE))


def _round(amount: Decimal, unit: Decimal) -> Decimal:
    return amount.quantize(unit, ROUND_HALF_UP) + 0
