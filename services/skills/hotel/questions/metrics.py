"""Chooses the metrics that answer a question, from the reports that its hotels have."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from counterfoil_contracts.arr_ingest.figure_labels import METRICS
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS, Metric
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import Days
from skills.hotel.questions.dates import arrivals_of, nights_of
from skills.hotel.questions.question import Question, Unanswerable


class _Sources(NamedTuple):
    nights: tuple[Metric, ...]
    """From History and Forecast, which is preferred."""
    bookings: tuple[Metric, ...]
    """From arrivals."""


_MEASURES = {
    "headline": _Sources(
        ("occupancy", "adr", "revpar", "room_revenue", "rooms_occupied"),
        ("revenue", "arr", "room_nights", "rooms_sold"),
    ),
    "revenue": _Sources(("room_revenue",), ("revenue",)),
    "adr": _Sources(("adr",), ("arr",)),
    "arr": _Sources((), ("arr",)),
    "revpar": _Sources(("revpar",), ()),
    "occupancy": _Sources(("occupancy",), ()),
    "rooms_occupied": _Sources(("rooms_occupied",), ()),
    "rooms_available": _Sources(("rooms_available",), ()),
    "rooms_left": _Sources(("rooms_available", "rooms_occupied"), ()),
    "room_nights": _Sources(("rooms_occupied",), ("room_nights",)),
    "rooms_sold": _Sources(("rooms_occupied",), ("room_nights", "rooms_sold")),
    "volume": _Sources(("occupancy",), ("room_nights",)),
    "production": _Sources(("rooms_occupied", "room_revenue"), ("room_nights", "revenue")),
    "bookings": _Sources((), ("rooms_sold",)),
    "arrivals": _Sources(("arrivals",), ("rooms",)),
    "departures": _Sources(("departures",), ("rooms",)),
    "cancellations": _Sources((), ("cancellations",)),
    "no_shows": _Sources(("no_show_rooms",), ("no_shows",)),
    "complimentary": _Sources(("complimentary_rooms",), ()),
    "house_use": _Sources(("house_use_rooms",), ()),
    "length_of_stay": _Sources((), ("length_of_stay",)),
    "commission": _Sources((), ("commission",)),
}
_GROSS: dict[Metric, Metric] = {"revenue": "opera_revenue", "arr": "opera_arr"}
_SEGMENTS: dict[str, dict[Metric, Metric]] = {
    "individual": {"rooms_occupied": "individual_rooms", "room_revenue": "individual_revenue"},
    "group": {"rooms_occupied": "group_rooms", "room_revenue": "group_revenue"},
}
_COMPANIONS: dict[Metric, tuple[Metric, ...]] = {
    "occupancy": ("rooms_occupied", "rooms_available"),
    "arr": ("revenue", "room_nights"),
    "opera_arr": ("opera_revenue", "room_nights"),
    "commission": ("opera_revenue", "room_nights"),
}

RATIOS: frozenset[Metric] = frozenset(
    ("occupancy", "adr", "revpar", "arr", "opera_arr", "length_of_stay")
)


def has_nights(hotels: Sequence[KnownProperty], periods: Sequence[Days]) -> bool:
    """Whether History and Forecast reaches as many of the hotels and periods as arrivals do."""

    def reached(spans: Iterable[Days]) -> int:
        return sum(s.first <= d.last and d.first <= s.last for s in spans for d in periods)

    nights = nights_of(hotels)
    return bool(nights) and reached(nights) >= reached(arrivals_of(hotels))


def metrics_of(question: Question, *, nights: bool, split: bool) -> tuple[Metric, ...]:
    """`nights` says whether the hotels have History and Forecast, which can't be `split`."""
    needs_nights = question.as_of or {"budget", "pickup", "pace"} & {*question.comparisons}
    prefers_nights = nights and not question.amounts and question.basis in (None, "stay")
    metrics: list[Metric] = []
    for sources in (_MEASURES[measure] for measure in _measures(question)):
        if not sources.bookings and (split or not nights):
            raise _only_in_nights(sources.nights[0], split)
        from_nights = sources.nights and (prefers_nights or needs_nights) and not split
        metrics += sources.nights if from_nights or not sources.bookings else sources.bookings
    if "gross" in question.amounts:
        net = metrics if "net" in question.amounts else []
        metrics = [*(_GROSS.get(metric, metric) for metric in metrics), *net]
    return tuple(dict.fromkeys(metrics))


def segment_metrics(question: Question) -> tuple[Metric, ...]:
    """For individual and group business. Empty if History and Forecast can't answer for them."""
    chosen = [choice for choice in question.choices if choice.kind != "weekdays"]
    if not chosen or any(c.kind != "business" or c.name not in _SEGMENTS for c in chosen):
        return ()
    if not {*question.by}.isdisjoint(BOOKING_DIMENSIONS) or "budget" in question.comparisons:
        return ()
    segments = [name for name in _SEGMENTS if (name == chosen[0].name) != chosen[0].exclude]
    if len(chosen) > 1 or "share" in question.options:
        segments += (name for name in _SEGMENTS if name not in segments)
    sums = question.but(measures=question.named_measures or ("production",))
    metrics = metrics_of(sums, nights=True, split=False)
    if not _SEGMENTS["group"].keys() >= {*metrics}:
        return ()
    return tuple(_SEGMENTS[segment][metric] for metric in metrics for segment in segments)


def companions(metrics: Sequence[Metric]) -> tuple[Metric, ...]:
    """What a single figure is read beside."""
    return _COMPANIONS.get(metrics[0], ()) if len(metrics) == 1 else ()


def _measures(question: Question) -> tuple[str, ...]:
    """If none is named, the rest of the question says which matter most."""
    books = question.is_of_the_books
    if named := question.named_measures:
        in_nights = ("rooms_sold", "bookings") if books else ()
        return tuple("room_nights" if name in in_nights else name for name in named)
    if question.amounts:
        return "revenue", "adr"
    if "budget" in question.comparisons:
        return "revenue", "room_nights", "adr"
    if (
        question.extremes
        or {"share", "per_day"} & question.options
        or "pickup" in question.comparisons
    ):
        return ("room_nights", "revenue") if books else ("revenue", "room_nights")
    return ("room_nights", "volume", "revenue", "adr") if books else ("headline",)


def _only_in_nights(metric: Metric, split: bool) -> Unanswerable:
    if split:
        return Unanswerable(
            Text(
                "{metric} is known only for the whole hotel, and not by channel, room type, rate "
                "code, market or company.",
                metric=METRICS[metric],
            )
        )
    return Unanswerable(
        Text(
            "Arrivals can't tell this: {metric}. It needs OPERA's History and Forecast for those "
            "nights.",
            metric=METRICS[metric],
        )
    )
