"""A Chinese tester meets no English of ours on the patrol's pages."""

import re
from contextlib import ExitStack

import lxml.html
import pytest

from counterfoil_contracts.orchestrator.inbox import ChosenPreferences
from tests.support.console import signed_in
from tests.support.patrolling import Scripted, Tester
from tests.support.task_bots import Form
from tests.support.waiting import eventually

ENGLISH = re.compile(r"[A-Za-z]{2,},? [A-Za-z]{2,}|\$msgid")


@pytest.fixture
def tester(stack):
    with ExitStack() as servers:
        yield Tester(stack, servers)


@pytest.fixture
def read(stack, tester):
    """Gives the text of a page, without the codes that it shows."""
    tester.user.client.inbox.choose(ChosenPreferences(language="zh"))
    with signed_in(stack.url, tester.user) as browser:

        def text_of(path):
            page = browser.get(f"/console/{path}")
            assert page.status_code == 200
            return "\n".join(
                lxml.html.fromstring(page.text).xpath("//main//text()[not(../self::code)]")
            )

        yield text_of


def pages_after_three_beats(tester, read, bot, **budget):
    """The last beat finds the budget spent."""
    campaign_id = tester.campaign(bot, name="订座", budget={"max_sessions": 2} | budget)
    beats = [tester.patrol.beat(campaign_id) for _ in range(3)]
    paths = [f"patrol/{campaign_id}", f"patrol/{campaign_id}/sessions", "patrol/beats"]
    paths += [f"patrol/beats/{beat.id}" for beat in beats]
    paths += [f"patrol/sessions/{session.id}" for session in tester.patrol.sessions(campaign_id)]
    return "\n".join(map(read, paths))


@pytest.mark.parametrize(
    ("fault", "summary"), [("contradiction", "但我说的是"), ("empty_reply", "没有任何回应")]
)
def test_findings_notes_and_the_notification_are_in_chinese(tester, read, fault, summary):
    pages = pages_after_three_beats(tester, read, Form("zh", fault))

    assert ENGLISH.findall(pages) == []
    for expected in (summary, "我的目标是", "预算内的 2 次会话已用完"):
        assert expected in pages
    eventually(lambda: summary in read("inbox"))
    assert ENGLISH.findall(read("inbox")) == []


def test_a_targets_failures_are_in_chinese(tester, read):
    bot = Scripted(lambda _: 503)
    bot.goal = "我想订个位子"

    pages = pages_after_three_beats(tester, read, bot)

    assert ENGLISH.findall(pages) == []
    assert "两次未能回复" in pages
    assert "503" in pages


def test_the_turn_limit_is_reported_in_chinese(tester, read):
    pages = pages_after_three_beats(tester, read, Form("zh"), max_turns=2)

    assert ENGLISH.findall(pages) == []
    assert "2 轮对话已用完" in pages
