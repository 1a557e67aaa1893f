"""What the flash calls its periods and comparisons, and how it writes a change."""

from decimal import ROUND_HALF_UP, Decimal

from counterfoil_contracts.arr_ingest.figure_labels import KINDS, METRICS
from counterfoil_contracts.arr_ingest.figures import Metric, MetricValues
from counterfoil_contracts.arr_ingest.flash import FlashComparison, FlashPeriod, PeriodName
from counterfoil_contracts.i18n import Text

TITLE = Text("Morning flash")
PERIODS: dict[PeriodName, Text] = {
    "last_night": Text.with_context("flash", "Last night"),
    "month_to_date": Text.with_context("flash", "Month to date"),
    "month": Text.with_context("flash", "Whole month, with the books"),
    "next_30": Text.with_context("flash", "Next 30 days, on the books"),
    "next_90": Text.with_context("flash", "Next 90 days, on the books"),
    "arrivals_yesterday": Text.with_context("flash", "Yesterday's arrivals"),
    "arrivals_month_to_date": Text.with_context("flash", "Arrivals, month to date"),
}


def metric_label(period: FlashPeriod, metric: Metric) -> Text:
    """Nobody occupies a room that is only booked."""
    is_booked = metric == "rooms_occupied" and period.name in ("next_30", "next_90")
    return METRICS["room_nights" if is_booked else metric]


def signed(amount: Decimal | int) -> str:
    return f"{amount:+,}".replace("-", "−") if amount else f"{abs(amount):,}"


def brief(values: MetricValues, metric: Metric) -> Decimal | int | None:
    """Beside the figure itself, a sum of money needs no cents."""
    value: Decimal | int | None = getattr(values, metric)
    if isinstance(value, Decimal) and metric in ("room_revenue", "revenue"):
        return value.quantize(Decimal(1), ROUND_HALF_UP)
    return value


def change_of(comparison: FlashComparison, metric: Metric, *, absolute: bool = False) -> str:
    """Occupancy changes by points. Any other metric does by a percentage, unless `absolute`."""
    if (change := brief(comparison.change, metric)) is None:
        return "–"
    if KINDS[metric] == "percentage":
        return Text("{change} pts", change=signed(change))
    if absolute or (percent := comparison.change_percent.get(metric)) is None:
        return signed(change)
    return f"{signed(percent.quantize(Decimal('0.1'), ROUND_HALF_UP))}%"
