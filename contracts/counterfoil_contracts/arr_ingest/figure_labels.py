"""What pages, files and answers call the parts of a figures query, and how they show a value."""

from decimal import Decimal
from typing import Literal

from counterfoil_contracts.arr_ingest.figures import Basis, Compare, Dimension, Metric, Weekday
from counterfoil_contracts.i18n import Text

Kind = Literal["count", "money", "percentage", "decimal"]

_METRICS: dict[Metric, tuple[Kind, Text]] = {
    "rooms_occupied": ("count", Text.with_context("metric", "Rooms occupied")),
    "rooms_available": ("count", Text.with_context("metric", "Rooms available")),
    "occupancy": ("percentage", Text.with_context("metric", "Occupancy")),
    "room_revenue": ("money", Text.with_context("metric", "Room revenue")),
    "adr": ("money", Text.with_context("metric", "ADR")),
    "revpar": ("money", Text.with_context("metric", "RevPAR")),
    "arrivals": ("count", Text.with_context("metric", "Arrivals")),
    "departures": ("count", Text.with_context("metric", "Departures")),
    "complimentary_rooms": ("count", Text.with_context("metric", "Complimentary rooms")),
    "house_use_rooms": ("count", Text.with_context("metric", "House-use rooms")),
    "no_show_rooms": ("count", Text.with_context("metric", "No-show rooms")),
    "individual_rooms": ("count", Text.with_context("metric", "Individual rooms")),
    "group_rooms": ("count", Text.with_context("metric", "Group rooms")),
    "individual_revenue": ("money", Text.with_context("metric", "Individual revenue")),
    "group_revenue": ("money", Text.with_context("metric", "Group revenue")),
    "rooms": ("count", Text.with_context("metric", "Rooms")),
    "rooms_sold": ("count", Text.with_context("metric", "Rooms sold")),
    "room_nights": ("count", Text.with_context("metric", "Room nights")),
    "revenue": ("money", Text.with_context("metric", "Net revenue (estimate)")),
    "opera_revenue": ("money", Text.with_context("metric", "Gross revenue (estimate)")),
    "commission": ("money", Text.with_context("metric", "Commission (estimate)")),
    "arr": ("money", Text.with_context("metric", "Net ARR (estimate)")),
    "opera_arr": ("money", Text.with_context("metric", "Gross ARR (estimate)")),
    "length_of_stay": ("decimal", Text.with_context("metric", "Average length of stay")),
    "cancellations": ("count", Text.with_context("metric", "Cancellations")),
    "no_shows": ("count", Text.with_context("metric", "No-shows")),
}
METRICS: dict[Metric, Text] = {metric: label for metric, (_, label) in _METRICS.items()}
KINDS: dict[Metric, Kind] = {metric: kind for metric, (kind, _) in _METRICS.items()}

ESTIMATES: frozenset[Metric] = frozenset(
    ("revenue", "opera_revenue", "commission", "arr", "opera_arr")
)
ESTIMATE_NOTE = Text(
    "Revenue from arrivals is an estimate: each booking's first-night rate times its nights. "
    "Gross is at OPERA's rate, and net is after commission."
)

DIMENSIONS: dict[Dimension, Text] = {
    "channel": Text.with_context("dimension", "Channel"),
    "room_type": Text.with_context("dimension", "Room type"),
    "rate_code": Text.with_context("dimension", "Rate code"),
    "market_code": Text.with_context("dimension", "Market code"),
    "company": Text.with_context("dimension", "Company"),
    "property": Text.with_context("dimension", "Hotel"),
    "day": Text.with_context("dimension", "Day"),
    "weekday": Text.with_context("dimension", "Weekday"),
    "week": Text.with_context("dimension", "Week of"),
    "month": Text.with_context("dimension", "Month"),
}

BASES: dict[Basis, Text] = {
    "arrival": Text.with_context("basis", "By arrival date"),
    "stay": Text.with_context("basis", "By night of stay"),
    "departure": Text.with_context("basis", "By check-out date"),
}

COMPARISONS: dict[Compare, Text] = {
    "previous_period": Text.with_context("comparison", "Previous period"),
    "last_year": Text.with_context("comparison", "Last year"),
    "last_year_weekday": Text.with_context("comparison", "Last year, same weekday"),
    "budget": Text.with_context("comparison", "Budget"),
    "pickup": Text.with_context("comparison", "Pickup"),
    "pace": Text.with_context("comparison", "Pace"),
}
COMPARED: dict[Compare, Text] = COMPARISONS | {
    "pickup": Text.with_context("comparison", "Earlier books"),
    "pace": Text.with_context("comparison", "Same time last year"),
}
"""What a row's `compared` holds."""

REPORTS: dict[str, Text] = {
    "arrivals": Text.with_context("source of figures", "arrivals report"),
    "history_forecast": Text.with_context("source of figures", "History and Forecast"),
    "budget": Text.with_context("source of figures", "budget"),
}

WEEKDAYS: dict[Weekday, Text] = {
    "monday": Text.with_context("day of the week", "Monday"),
    "tuesday": Text.with_context("day of the week", "Tuesday"),
    "wednesday": Text.with_context("day of the week", "Wednesday"),
    "thursday": Text.with_context("day of the week", "Thursday"),
    "friday": Text.with_context("day of the week", "Friday"),
    "saturday": Text.with_context("day of the week", "Saturday"),
    "sunday": Text.with_context("day of the week", "Sunday"),
}


def format_value(metric: Metric, value: Decimal | int | None) -> str:
    """As in 1,204, 3,956.50 and 81.25%, in both languages."""
    if value is None:
        return "–"
    return f"{value:,}%" if KINDS[metric] == "percentage" else f"{value:,}"
