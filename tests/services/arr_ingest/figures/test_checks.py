"""What the data can't give is refused, with the reason."""

from datetime import date

import pytest

from arr_ingest.figures.checks import checked
from counterfoil_contracts.arr_ingest.figures import FiguresQuery, FiguresUnavailable

DAY = date(2026, 3, 5)


def query(metrics, **more):
    return FiguresQuery(metrics=metrics.split(), **{"first": DAY, "last": DAY} | more)


def only(dimension, *values):
    return {"filters": [{"dimension": dimension, "values": values}]}


@pytest.mark.parametrize(
    ("metrics", "more", "reason"),
    [
        (
            "occupancy revenue",
            {"by": ["channel"]},
            "Occupancy can't be split or filtered by Channel",
        ),
        ("adr", only("room_type", "KNG"), "ADR can't be split or filtered by Room type"),
        ("revenue", {"as_of": DAY}, "no pickup, pace or `as_of` for Net revenue"),
        ("room_nights", {"compare": "pace"}, "no pickup, pace or `as_of` for Room nights"),
        ("revenue", {"compare": "budget", "by": ["channel"]}, "no budget for Net revenue"),
        ("adr arrivals", {"compare": "budget"}, "no budget for Arrivals"),
        ("cancellations", {"basis": "departure"}, "only be counted by arrival date"),
        ("length_of_stay", {"basis": "stay"}, "whole stays"),
        ("adr", {"since": DAY}, "`since` is the start of a pickup"),
        ("adr", {"compare": "pickup", "since": DAY, "as_of": DAY}, "must be before"),
        ("adr", {"compare": "pace", "as_of": date.min}, "between 1900 and 2199"),
        ("adr", only("weekday", "foo"), '"foo" is not a weekday'),
        ("adr", only("week", "2026-03-05"), "is not a week's Monday"),
        ("adr", only("month", "2026-13"), "is not a month"),
        ("adr", only("day", "5/3"), "is not a date"),
    ],
)
def test_a_refusal_gives_its_reason(metrics, more, reason):
    with pytest.raises(FiguresUnavailable, match=reason):
        checked(query(metrics, **more))


@pytest.mark.parametrize(
    ("dimension", "typed", "read"),
    [("weekday", " Monday", "monday"), ("company", "T- Ctrip", "Ctrip"), ("property", "sh", "SH")],
)
def test_a_filter_is_read_as_a_row_gives_it(dimension, typed, read):
    assert checked(query("rooms", **only(dimension, typed))).filters[0].values == (read,)
