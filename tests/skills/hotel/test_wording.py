"""The skill alone, with stand-ins for arr-ingest."""

from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest

from counterfoil_contracts.arr_ingest.figures import FiguresResult, GetFigures
from counterfoil_contracts.arr_ingest.properties import KnownProperty, ListProperties
from counterfoil_contracts.values import Page
from counterfoil_skills import Fit, Request
from counterfoil_skills.testing import SkillHarness
from skills.hotel.memory import HotelMemory
from skills.hotel.questions.answers import channel_brief
from skills.hotel.skill import skill
from skills.reports.skill import skill as reports

NOW = datetime(2026, 3, 6, tzinfo=UTC)
ONE_ROOM = {"currency": "CNY", "room_nights": 1, "revenue": "1200.50", "arr": "1200.50"}


def figures_of(query):
    days = [query.first + timedelta(n) for n in range((query.last - query.first).days + 1)]
    groups = {"property": query.properties, "day": days, "channel": ["Direct"]}
    keys = product(*(groups[dimension] for dimension in query.by))
    version = {"property": "LON", "report": "arrivals", "version_no": 1, "id": 1}
    return FiguresResult(
        query=dict(query),
        rows=[ONE_ROOM | dict(zip(query.by, key, strict=True)) for key in keys],
        totals=[ONE_ROOM],
        versions=[version | {"day": query.first}],
        missing_days=[],
        warnings=[],
    )


def harness_for(*properties, language="en"):
    harness = SkillHarness(skill, roles=["revenue"], language=language, now=NOW)
    days = {"first_day": date(2025, 1, 1), "last_day": date(2026, 3, 5)}
    known = Page(items=[KnownProperty(property=name, **days) for name in properties])
    harness.stand_in(ListProperties, lambda _: known)
    harness.stand_in(GetFigures, figures_of)
    return harness


async def test_one_brief_can_be_read_in_either_language():
    brief = (await channel_brief(harness_for("LON"))).answer

    assert "- Direct: Net ARR 1,200.50 CNY (estimate), against 1,200.50" in brief
    assert "- Direct：净平均房价 1,200.50 CNY（估算），对比 1,200.50" in brief.render("zh")


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_the_suggested_message_asks_for_a_report_of_the_same_days(language):
    reply = await harness_for("LON", language=language).send("revenue from 2 to 4 March")
    [action] = reply.suggested_actions

    parsed = reports.chat.parse(Request(action.message, language, NOW.date()))

    assert parsed.fit == Fit.SURE
    assert parsed.slots == {"periods": [{"first": "2026-03-02", "last": "2026-03-04"}]}


async def test_a_year_by_day_for_many_hotels_is_cut_and_says_so():
    reply = await harness_for("LON", "MAN", "SHA").send("revenue by day in 2025")

    assert "- LON, 2025-01-01: Net revenue" in reply.answer
    assert "\nThe rest is left out. Ask about less at once.\nSources:" in reply.answer
    assert len(reply.answer) < 16_000


def test_a_stored_conversation_keeps_its_ranking_and_its_filter():
    stored = {"manner": {"extremes": ["lowest"]}, "selection": {"only": ["Direct"]}}

    memory = HotelMemory.of(Request("", "en", NOW.date(), memory=stored, follows=True))

    [choice] = memory.question.choices
    assert (memory.question.extremes, choice.kind, choice.name) == (
        ("lowest",),
        "channel",
        "Direct",
    )
