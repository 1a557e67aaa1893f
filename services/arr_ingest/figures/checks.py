"""Refuses what the data can't give, with the reason, and puts a query into one spelling."""

import re
from collections.abc import Callable, Iterable
from datetime import date

from arr_ingest.figures.calendars import WEEKDAYS
from arr_ingest.figures.cancellations import STATUSES
from arr_ingest.processor.fields import without_profile_kind
from counterfoil_contracts.arr_ingest.figure_labels import DIMENSIONS, METRICS
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    MAX_FIGURE_ROWS,
    Dimension,
    FiguresQuery,
    FiguresUnavailable,
    Filter,
    Metric,
    report_of,
)
from counterfoil_contracts.i18n import Text

BUDGETED = ("rooms_occupied", "rooms_available", "occupancy", "room_revenue", "adr", "revpar")
_YEARS = range(1900, 2200)


def checked(query: FiguresQuery) -> FiguresQuery:
    """Without repeats, and with each filter's values as a row gives them."""
    for check in (_dimensions, _basis, _books, _budget, _pickup, _years):
        if reason := check(query):
            raise FiguresUnavailable(reason)
    once = {name: tuple(dict.fromkeys(getattr(query, name))) for name in ("metrics", "by")}
    return FiguresQuery(**dict(query) | once | {"filters": tuple(map(_normalised, query.filters))})


def check_size(rows: int) -> None:
    if rows > MAX_FIGURE_ROWS:
        raise FiguresUnavailable(
            Text(
                "That would be over {limit:number} rows. Ask for a shorter period, fewer hotels or "
                "one dimension less.",
                limit=MAX_FIGURE_ROWS,
            )
        )


def _dimensions(query: FiguresQuery) -> Text | None:
    metrics = _names(m for m in query.metrics if report_of(m) == "history_forecast")
    dimensions = [DIMENSIONS[name] for name in BOOKING_DIMENSIONS if name in query.dimensions()]
    if not (metrics and dimensions):
        return None
    return Text(
        "History and Forecast has only the whole hotel's figures, so {metrics:and} can't be split "
        "or filtered by {dimensions:or}. Arrivals can give room nights, estimated revenue and ARR "
        "that way.",
        metrics=metrics,
        dimensions=dimensions,
    )


def _basis(query: FiguresQuery) -> Text | None:
    if query.basis != "arrival" and (metrics := _names(m for m in query.metrics if m in STATUSES)):
        return Text(
            "{metrics:and} can only be counted by arrival date, since those guests never stayed.",
            metrics=metrics,
        )
    if query.basis == "stay" and "length_of_stay" in query.metrics:
        return Text("Length of stay is of whole stays. Ask for it by arrival or check-out date.")
    return None


def _books(query: FiguresQuery) -> Text | None:
    metrics = _names(m for m in query.metrics if report_of(m) == "arrivals")
    if not metrics or not (query.as_of or query.compare in ("pickup", "pace")):
        return None
    return Text(
        "Arrivals don't tell how the books stood on an earlier day, so there is no pickup, pace or "
        "`as_of` for {metrics:and}. History and Forecast has them for rooms occupied and room "
        "revenue.",
        metrics=metrics,
    )


def _budget(query: FiguresQuery) -> Text | None:
    metrics = _names(m for m in query.metrics if m not in BUDGETED)
    if query.compare != "budget" or not metrics:
        return None
    return Text(
        "There is no budget for {metrics:and}. A budget gives the whole hotel's rooms occupied, "
        "room revenue, occupancy, ADR and RevPAR.",
        metrics=metrics,
    )


def _pickup(query: FiguresQuery) -> Text | None:
    if query.since and query.compare != "pickup":
        return Text("`since` is the start of a pickup. Give it with `compare=pickup`.")
    if query.since and query.as_of and query.since >= query.as_of:
        return Text("`since` must be before `as_of`.")
    return None


def _years(query: FiguresQuery) -> Text | None:
    if all(not day or day.year in _YEARS for day in (query.first, query.as_of, query.since)):
        return None
    return Text("Dates must lie between {first} and {last}.", first=_YEARS[0], last=_YEARS[-1])


def _names(metrics: Iterable[Metric]) -> list[Text]:
    return [METRICS[metric] for metric in dict.fromkeys(metrics)]


def _day(text: str) -> str:
    return date.fromisoformat(text).isoformat()


def _week(text: str) -> str:
    if date.fromisoformat(text).weekday():
        raise ValueError(text)
    return _day(text)


def _month(text: str) -> str:
    return _day(f"{text}-01")[:7]


def _weekday(text: str) -> str:
    return WEEKDAYS[[*map(str, WEEKDAYS)].index(text.lower())]


# How each dimension's value is read, and for one that may be wrong, what a good one looks like.
_READERS: dict[Dimension, tuple[Callable[[str], str], Text | None]] = {
    "day": (_day, Text("a date such as 2026-03-05")),
    "week": (_week, Text("a week's Monday, such as 2026-03-02")),
    "month": (_month, Text("a month such as 2026-03")),
    "weekday": (_weekday, Text("a weekday such as monday")),
    "property": (str.upper, None),
    "company": (without_profile_kind, None),
}


def _normalised(filter: Filter) -> Filter:
    read, expected = _READERS.get(filter.dimension, (str, None))
    values = []
    for value in filter.values:
        try:
            values.append(read(re.sub(r"[\x00-\x1f]", " ", value).strip()))
        except ValueError:
            raise FiguresUnavailable(
                Text('The filter "{value}" is not {expected}.', value=value[:40], expected=expected)
            ) from None
    return filter.model_copy(update={"values": tuple(dict.fromkeys(values))})
