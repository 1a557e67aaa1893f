"""Which days a period is compared with."""

from datetime import date

import pytest

from arr_ingest.figures.calendars import compared_calendar, compared_period
from counterfoil_contracts.arr_ingest.figures import FiguresQuery


def query(first, last, compare, **more):
    return FiguresQuery(metrics=["adr"], first=first, last=last, compare=compare, **more)


@pytest.mark.parametrize(
    ("compare", "first", "last", "expected"),
    [
        ("previous_period", "2026-03-01", "2026-03-31", "2026-02-01 2026-02-28"),
        ("previous_period", "2026-02-01", "2026-02-28", "2026-01-01 2026-01-31"),
        ("previous_period", "2026-04-01", "2026-06-30", "2026-01-01 2026-03-31"),
        ("previous_period", "2026-03-01", "2026-03-12", "2026-02-01 2026-02-12"),
        ("previous_period", "2026-03-01", "2026-03-30", "2026-02-01 2026-02-28"),
        ("previous_period", "2026-03-01", "2026-03-01", "2026-02-28 2026-02-28"),
        ("previous_period", "2026-06-01", "2026-06-07", "2026-05-25 2026-05-31"),
        ("previous_period", "2026-03-10", "2026-03-12", "2026-03-07 2026-03-09"),
        ("last_year", "2025-02-01", "2025-02-28", "2024-02-01 2024-02-29"),
        ("last_year", "2024-02-29", "2024-02-29", "2023-02-28 2023-02-28"),
        ("last_year", "2025-02-28", "2025-02-28", "2024-02-28 2024-02-28"),
        ("last_year_weekday", "2026-03-01", "2026-03-31", "2025-03-02 2025-04-01"),
        ("pace", "2026-03-01", "2026-03-31", "2025-03-02 2025-04-01"),
    ],
)
def test_the_compared_period(compare, first, last, expected):
    assert " ".join(map(str, compared_period(query(first, last, compare)))) == expected


def test_a_leap_day_has_no_counterpart_and_shifts_no_other_day():
    calendar = compared_calendar(query("2025-02-28", "2025-03-01", "last_year"))

    assert {str(day): (labels.day, labels.month) for day, labels in calendar.items()} == {
        "2024-02-28": (date(2025, 2, 28), "2025-02"),
        "2024-02-29": (None, "2025-02"),
        "2024-03-01": (date(2025, 3, 1), "2025-03"),
    }


def test_saturdays_are_compared_with_last_years_saturdays():
    saturdays = [{"dimension": "weekday", "values": ["saturday"]}]
    calendar = compared_calendar(query("2026-03-01", "2026-03-31", "last_year", filters=saturdays))

    paired = {day.day: labels.day and labels.day.day for day, labels in calendar.items()}
    assert paired == {1: 7, 8: 14, 15: 21, 22: 28, 29: None}
