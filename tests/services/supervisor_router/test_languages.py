"""The language of the router's reasons, warnings and refusals, in the API and in the console."""

import re

import lxml.html
import pytest

from counterfoil_contracts.supervisor_router.lobs import Card, Source
from tests.support.console import signed_in
from tests.support.routing import CARDS, FIRST_LINE, SIMILAR, arranged_by, sop
from tests.support.waiting import eventually

LIMO = arranged_by("limo_agent")
CHINESE = {"Accept-Language": "zh-CN"}


@pytest.fixture
def browser(stack, editor):
    with signed_in(stack.url, editor) as browser:
        browser.headers.update(CHINESE)
        yield browser


def notes(response):
    """The page's refusals and warnings, none of which may have two English words in a row."""
    found = lxml.html.fromstring(response.text).find_class("note")
    text = " ".join(note.text_content() for note in found)
    assert not re.search(r"[A-Za-z]{2,} [a-z]{2,}|msgid", text), text
    return text


def test_a_broken_sop_is_refused_in_chinese(routing, lob, browser):
    routing.put_lob(lob, CARDS, LIMO)
    form = {"action": "put", "sop": LIMO + "## [NOTES]", "replaces": 1}

    refused = browser.post(f"/console/routing/{lob}/sop", data=form)

    assert refused.status_code == 422
    assert f"SOP 第 {FIRST_LINE + 1} 行：不支持 [NOTES]。" in notes(refused)


def test_stored_warnings_and_source_problems_are_shown_in_chinese(routing, lob, sop_file, browser):
    text = sop('Query: "船" → `limo_agent`', 'Query: "船" → `rail_agent`', "船票 → `ferry_agent`")
    sop_file.write_text(text, "utf-8")
    routing.put_lob(lob, CARDS, Source(url=str(sop_file)))
    sop_file.write_text("## [GLOBAL_RULES]", "utf-8")
    eventually(lambda: routing.lob(lob).problems)

    shown = notes(browser.get(f"/console/routing/{lob}"))

    assert "缺少 [CONFLICT_RESOLUTION] 章节" in shown
    assert f"与第 {FIRST_LINE} 行矛盾" in shown
    assert "没有智能体 ferry_agent" in shown


def test_the_cause_of_an_unread_card_is_translated_too(editor, lob, site):
    body = {"sop": LIMO, "agents": [Card(name="limo_agent", url=site.url).model_dump()]}

    [warning] = editor.http.put(f"/router/lobs/{lob}", json=body, headers=CHINESE).json()[
        "warnings"
    ]

    assert warning["detail"].startswith("未能读取 limo_agent 的 A2A 卡片")
    assert "could not be read" not in warning["detail"]


@pytest.mark.parametrize(
    ("query", "other_language", "in_api", "in_console"),
    [
        (SIMILAR, "en", "按 SOP 第", "The SOP settles this"),
        ("Get me a train ticket", "zh", "The message is closest", "这条消息最接近"),
    ],
)
def test_a_reason_has_the_messages_language_in_the_api_and_the_readers_in_the_console(
    editor, routing, lob, browser, query, other_language, in_api, in_console
):
    routing.put_lob(lob, CARDS, LIMO)
    http, headers = editor.http, {"Accept-Language": other_language}

    routed = http.post("/router/route", json={"lob": lob, "query": query}, headers=headers).json()

    stored = http.get(f"/router/decisions/{routed['decision_id']}", headers=headers).json()
    [listed] = http.get(f"/router/lobs/{lob}/decisions", headers=headers).json()["items"]
    assert routed["reason"].startswith(in_api)
    assert routed["reason"] == stored["reason"] == listed["reason"]
    assert in_console in browser.get(f"/console/routing/{lob}/decisions", headers=headers).text
