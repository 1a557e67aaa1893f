"""The skill alone, with stand-ins for arr-ingest."""

from datetime import UTC, date, datetime, timedelta

import pytest

from counterfoil_contracts.arr_ingest.periods import GetPeriod, Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty, ListProperties
from counterfoil_contracts.values import Page
from counterfoil_skills import Fit, Request
from counterfoil_skills.testing import SkillHarness
from skills.hotel.figure_answers import channel_brief
from skills.hotel.memory import HotelMemory
from skills.hotel.skill import skill
from skills.reports.skill import skill as reports

NOW = datetime(2026, 3, 6, tzinfo=UTC)
ONE_ROOM = {"currency": "CNY", "rooms": 1, "rooms_sold": 1, "room_nights": 1} | dict.fromkeys(
    ("revenue", "arr", "opera_revenue", "opera_arr"), "1200.50"
)


def period_of(query):
    days = [query.first + timedelta(n) for n in range((query.last - query.first).days + 1)]
    origin = {"issuer": "arr-ingest", "receipt_id": "day", "label": "A day"}
    version = {"daily_version_id": 1, "version_no": 1, "provisional": False, "origin": origin}
    names = map(str, days) if query.by == "business_date" else ["Direct"]
    return Period(
        **dict(query),
        totals=[ONE_ROOM],
        groups=[ONE_ROOM | {"name": name} for name in names],
        days=[version | {"business_date": day} for day in days],
        missing_days=[],
    )


def harness_for(*properties, language="en"):
    harness = SkillHarness(skill, roles=["revenue"], language=language, now=NOW)
    days = {"first_day": date(2025, 1, 1), "last_day": date(2026, 3, 5)}
    known = Page(items=[KnownProperty(property=name, **days) for name in properties])
    harness.stand_in(ListProperties, lambda _: known)
    harness.stand_in(GetPeriod, period_of)
    return harness


async def test_one_brief_can_be_read_in_either_language():
    brief = (await channel_brief(harness_for("LON"))).answer

    assert "- Direct: ARR 1,200.50 CNY, revenue 1,200.50, 1 room night, 1 room sold\n" in brief
    assert "- Direct：平均房价 1,200.50 CNY，收入 1,200.50，间夜 1，售出房间 1\n" in brief.render(
        "zh"
    )


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_the_suggested_message_asks_for_a_report_of_the_same_days(language):
    reply = await harness_for("LON", language=language).send("revenue from 2 to 4 March")
    [action] = reply.suggested_actions

    parsed = reports.chat.parse(Request(action.message, language, NOW.date()))

    assert parsed.fit == Fit.SURE
    assert parsed.slots == {"periods": [{"first": "2026-03-02", "last": "2026-03-04"}]}


async def test_a_year_by_day_for_many_hotels_is_cut_and_says_so():
    reply = await harness_for("LON", "MAN", "SHA").send("revenue by day in 2025")

    assert "- 2025-01-01: ARR" in reply.answer
    assert reply.answer.endswith("\nThe rest is left out. Ask about less at once.")
    assert len(reply.answer) < 25_000


def test_a_stored_conversation_keeps_its_ranking_and_its_filter():
    stored = {"manner": {"extremes": ["lowest"]}, "selection": {"only": ["Direct"]}}

    memory = HotelMemory.of(Request("", "en", NOW.date(), memory=stored, follows=True))

    assert (memory.manner.extremes, memory.selection.only) == (("lowest",), ("Direct",))
