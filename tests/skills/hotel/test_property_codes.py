"""A property's code that also reads as something else. The wordings are model-written."""

from datetime import date

import pytest

from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_skills import Request
from skills.hotel.scope import read_scope

TODAY = date(2026, 3, 6)
CODES = ("LON", "MAR", "ONE")
KNOWN = [KnownProperty(property=code, first_day=TODAY, last_day=TODAY) for code in CODES]


def requested(message):
    return read_scope(Request(message, "en", TODAY), KNOWN)


@pytest.mark.parametrize(
    ("message", "properties"),
    [
        ("revenue on 5 Mar", set()),
        ("revenue for LON on Mar 5", {"LON"}),
        ("revenue for MAR on 5 Mar", {"MAR"}),
        ("MAR 2026-03-05 revenue", {"MAR"}),
        ("revenue 5 Mar excluding LON", {"MAR", "ONE"}),
        ("revenue excluding LON Mar 5", {"MAR", "ONE"}),
        ("revenue on 5 Mar excluding MAR", {"LON", "ONE"}),
        ("revenue for LON 05-MAR-26", {"LON"}),
        ("revenue for One yesterday", {"ONE"}),
        ("revenue for ONE 5 March", {"ONE"}),
        ("revenue for LON 5 March", {"LON"}),
    ],
)
def test_a_word_is_the_month_or_the_property_and_never_both(message, properties):
    scope = requested(message)

    assert [str(days) for days in scope.periods] == ["2026-03-05"]
    assert set(scope.properties) == properties


@pytest.mark.parametrize("dates", ["in MAR 2025", "1-5 MAR", "MAR 5"])
def test_a_code_that_may_be_a_part_of_the_date_is_asked_about(dates):
    scope = requested(f"revenue for LON {dates}")

    assert scope.missing_slots == ("period",)
    assert scope.clarification.startswith("MAR could be the property or a part of the date.")
