from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arr_ingest.processor import pricing
from arr_ingest.processor.fields import read_row
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.rules_yaml import parse_rules
from tests.support.opera import DAY, row, sharer

AMOUNT = "prices: [{amount: 400}]"
COMMISSION = "prices: [{commission: 0.1}]"
NO_ROOM = {"NO_OF_ROOMS": "0"}
UNASSIGNED = {"ROOM_NO": ""}


def figures(day):
    [total] = day.summary.totals
    return total.rooms_sold, total.room_nights, total.revenue


@pytest.mark.parametrize(
    ("rows", "at_operas_rate", "at_an_amount"),
    [
        pytest.param(
            [sharer("250", nights=2, **NO_ROOM), sharer("250", nights=2)],
            (1, 2, 1000),
            800,
            id="the first guest has no room",
        ),
        pytest.param(
            [sharer("450", nights=2, **NO_ROOM), sharer("50", nights=2)],
            (1, 2, 1000),
            800,
            id="the guest who pays most has no room",
        ),
        pytest.param(
            [sharer("280", nights=1), sharer("200", nights=3)],
            (1, 3, 880),
            1200,
            id="the guest who pays most leaves first",
        ),
        pytest.param(
            [sharer("500", nights=1), sharer("0", nights=2), sharer("70", nights=0)],
            (1, 2, 570),
            800,
            id="a companion stays on, and another visits for the day",
        ),
        pytest.param(
            [
                sharer("250", nights=2, **UNASSIGNED),
                sharer("250", nights=2, **UNASSIGNED, **NO_ROOM),
            ],
            (1, 2, 1000),
            800,
            id="the room is not assigned",
        ),
        pytest.param([sharer("250", nights=3, **NO_ROOM)], (0, 0, 750), 0, id="joins a room"),
        pytest.param([row("250", nights=3, **NO_ROOM)], (0, 0, 750), 0, id="no star and no room"),
    ],
)
def test_a_room_has_all_its_guests_nights_and_rates(run, rows, at_operas_rate, at_an_amount):
    rooms, nights, revenue = at_operas_rate

    assert figures(run(rows).days[0]) == at_operas_rate
    assert figures(run(rows, COMMISSION).days[0]) == (rooms, nights, revenue * Decimal("0.9"))
    [agreed] = run(rows, AMOUNT).days
    assert figures(agreed) == (rooms, nights, at_an_amount)
    assert agreed.summary.opera.totals[0].revenue == revenue


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({}, "sharer"),
        ({"NO_OF_ROOMS": "0"}, "sharer"),
        ({"ROOM_NO": ""}, "sharer"),
        ({"COMP_HOUSE": "C"}, "zeroed"),
        ({"COMP_HOUSE": "H"}, "zeroed"),
        ({"FULL_NAME": "No star"}, "sold"),
    ],
)
def test_a_lone_starred_row_at_zero_joins_a_room_unless_it_is_free(run, fields, outcome):
    assert [record.outcome for record in run([sharer("0", **fields)]).days[0].records] == [outcome]


def test_a_room_whose_rate_changes_keeps_each_nights_share(run):
    [day] = run([sharer("280", nights=1), sharer("200", nights=3)], COMMISSION).days

    assert [tuple(dict(rate).values()) for rate in day.records[0].nightly_rates] == [
        (DAY, 1, 480, 432),
        (DAY + timedelta(1), 2, 200, 180),
    ]
    rooms = openpyxl.load_workbook(day.workbook)["Rooms 明细"]
    assert rooms[2][-1].value.endswith("10% (1 × 432.00 + 2 × 180.00)")


@pytest.mark.parametrize("keep", [slice(1), slice(1, None)])
def test_the_validator_catches_a_night_that_is_lost(run, monkeypatch, keep):
    stretches_of = pricing.stretches_of
    monkeypatch.setattr(pricing, "stretches_of", lambda room: stretches_of(room)[keep])

    assert run([sharer("280"), sharer("200", nights=3)]).failure.code == "validation_failed"


GUESTS = st.lists(
    st.tuples(st.decimals(0, 900, places=3), st.integers(0, 6), st.integers(0, 1)),
    min_size=2,
    max_size=5,
)


@given(GUESTS)
def test_a_shared_room_is_the_sum_of_its_nights(guests):
    rows = [sharer(f"{rate:f}", nights=n, NO_OF_ROOMS=str(rooms)) for rate, n, rooms in guests]
    records = [read_row(n, {"RESORT": "H"} | fields) for n, fields in enumerate(rows, 1)]

    decide(records, parse_rules(COMMISSION))

    present = ([rate for rate, n, _ in guests if night < max(n, 1)] for night in range(7))
    nightly = [sum(rates) * Decimal("0.9") for rates in present if rates]
    has_room = any(rooms for *_, rooms in guests)
    assert sum(record.room_nights for record in records) == len(nightly) * has_room
    assert sum(record.revenue for record in records) == sum(
        price.quantize(Decimal("0.01"), ROUND_HALF_UP) for price in nightly
    )
