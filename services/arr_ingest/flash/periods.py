"""The flash's periods, and what each is compared with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

from counterfoil_contracts.arr_ingest.figures import Compare, Metric
from counterfoil_contracts.arr_ingest.flash import ComparisonName, PeriodName
from counterfoil_text.calendar import DAY, Days

NIGHT_METRICS: tuple[Metric, ...] = (
    "occupancy",
    "adr",
    "revpar",
    "room_revenue",
    "rooms_occupied",
    "rooms_available",
)
ARRIVAL_METRICS: tuple[Metric, ...] = ("rooms_sold", "room_nights", "arr", "revenue")
PICKUP_DAYS: dict[ComparisonName, int] = {"pickup_1": 1, "pickup_7": 7}


@dataclass(frozen=True)
class PeriodSpec:
    name: PeriodName
    days: Callable[[date], Days]
    """Given the flash's day."""
    comparisons: Mapping[ComparisonName, Compare]
    metrics: tuple[Metric, ...] = NIGHT_METRICS


def behind(count: int) -> Callable[[date], Days]:
    return lambda day: Days(first=day - DAY * count, last=day - DAY)


def ahead(count: int) -> Callable[[date], Days]:
    return lambda day: Days(first=day, last=day + DAY * (count - 1))


def month_to_date(day: date) -> Days:
    """On the first of a month, it is the month that has just ended."""
    return Days(first=(day - DAY).replace(day=1), last=day - DAY)


def whole_month(day: date) -> Days:
    return Days.around(day, "month")


_ON_THE_BOOKS: dict[ComparisonName, Compare] = {
    "pickup_1": "pickup",
    "pickup_7": "pickup",
    "pace": "pace",
}
NIGHT_PERIODS = (
    PeriodSpec("last_night", behind(1), {"last_year": "last_year_weekday", "budget": "budget"}),
    PeriodSpec("month_to_date", month_to_date, {"last_year": "last_year", "budget": "budget"}),
    PeriodSpec("month", whole_month, {"last_year": "last_year", "budget": "budget"}),
    PeriodSpec("next_30", ahead(30), _ON_THE_BOOKS),
    PeriodSpec("next_90", ahead(90), _ON_THE_BOOKS),
)
ARRIVAL_PERIODS = (
    PeriodSpec(
        "arrivals_yesterday", behind(1), {"last_year": "last_year_weekday"}, ARRIVAL_METRICS
    ),
    PeriodSpec(
        "arrivals_month_to_date", month_to_date, {"last_year": "last_year"}, ARRIVAL_METRICS
    ),
)
