"""Answers from History and Forecast. The wordings are model-written."""

from datetime import date

import pytest

from tests.support import history_forecast as hf
from tests.support.names import random_code


@pytest.fixture(scope="module")
def ask(stack):
    """Today is 6 March 2026. The hotel has 100 rooms, and its budget is 6,000 a night."""
    hotel = f"H{random_code().upper()}"
    manager = stack.user(f"revenue:{hotel}")
    hf.put_profile(manager, hotel, names=["西溪店"])

    def night(day, rooms, year=2026, **fields):
        return hf.night(date(year, 3, day), rooms, str(rooms * 100), **fields)

    groups = {"IND_DEDUCT_ROOMS": 60, "GRP_DEDUCT_ROOMS": 20}
    hf.send(manager, hotel, [night(5, 50, 2025)], [night(8, 25, 2025)], as_of=date(2025, 3, 7))
    hf.send(manager, hotel, [night(4, 40)], [night(7, 30)], as_of=date(2026, 3, 5))
    hf.send(manager, hotel, [night(5, 80, **groups)], [night(6, 70), night(7, 35)])
    manager.client.hotels.put_budget(hotel, b"month,rooms,room_revenue\n2026-03,1860,186000\n")
    return lambda message: manager.client.assistant.ask(message, context={"today": "2026-03-06"})


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("How did we do last night?", "Occupancy 80.00%\nADR 100.00 CNY\nRevPAR 80.00 CNY"),
        ("西溪昨天的收入", "8,000.00 CNY"),
        ("occupancy yesterday vs LY", "Occupancy 80.00%, against 50.00%: +30.00 points"),
        ("revenue vs budget yesterday", "against 6,000.00: +2,000.00, 133.33% of budget"),
        ("OTB tomorrow", "These nights are on the books"),
        ("revenue month to date", "The nights from 2026-03-06 are on the books"),
        ("pickup for 7 March", "Rooms occupied +5, from 30 to 35"),
        ("rooms on the books for 7 March vs STLY", "Rooms occupied 35, against 25: +10 (+40.0%)"),
        ("revenue this week vs last week", "is still selling, and 2026-02-23 – 2026-03-01 is over"),
        ("昨天的间夜", "来源：2026-03-06 的历史与预测报表，第 1 版。"),
        ("rooms left tonight", "Rooms unsold 30"),
        ("group share of room nights yesterday", "Group rooms 20, a share of 25.0%"),
    ],
)
def test_a_question_gets_the_figure_that_it_asks_for(ask, message, expected):
    run = ask(message)

    assert expected in run.result.answer
    assert run.status == "succeeded"
    assert run.result.citations


def test_missing_nights_are_listed_for_the_report_that_the_hotel_sends(ask):
    answer = ask("Which days are missing in March?").result.answer

    assert answer.endswith(" has no History and Forecast for 2026-03-01 – 2026-03-03.")
    assert "no file" not in answer


def test_what_the_query_refuses_is_said_and_gives_no_figures(ask):
    run = ask("arrivals vs budget yesterday")

    assert run.status == "blocked"
    assert run.result.answer.startswith("There is no budget for Arrivals.")
