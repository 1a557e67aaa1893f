"""A page is in the account's language, else in the browser's."""

from urllib.parse import urlsplit

import lxml.html
import pytest
from playwright.sync_api import expect

from counterfoil_contracts.orchestrator.inbox import ChosenPreferences
from tests.support.console import http_browser, link_for, press, signed_in


def language_of(browser, path="/console/profile", accepted="en"):
    page = browser.get(path, headers={"Accept-Language": accepted})
    assert page.status_code == 200
    return lxml.html.fromstring(page.text).get("lang")


def test_the_accounts_choice_wins_over_the_browsers(stack):
    user = stack.user()
    with signed_in(stack.url, user) as browser:
        assert language_of(browser, accepted="fr, zh;q=0.8, en;q=0.5") == "zh-CN"
        user.client.inbox.choose(ChosenPreferences(language="en"))
        assert language_of(browser, accepted="zh") == "en"


def test_the_switch_stays_on_the_page_and_holds_in_another_browser(stack, tab):
    user = stack.user()
    page = tab(user)
    page.goto("/console/claims?status=paid")

    press(page, "中文")

    expect(page.locator("h1")).to_have_text("我的报销")
    assert page.url.endswith("/console/claims?status=paid")
    with signed_in(stack.url, user) as other:
        assert language_of(other) == "zh-CN"


def test_the_switch_works_before_signing_in(stack):
    with http_browser(stack.url) as browser:
        assert language_of(browser, "/console/sign-in?language=zh") == "zh-CN"
        assert language_of(browser, "/console/sign-in") == "zh-CN"


@pytest.mark.long
def test_the_language_holds_and_can_be_switched_while_the_orchestrator_is_down(stack):
    user = stack.user()
    user.client.inbox.choose(ChosenPreferences(language="zh"))
    with signed_in(stack.url, user) as browser:
        browser.get("/console/profile")
        with stack.stopped("orchestrator"):
            assert language_of(browser) == "zh-CN"
            browser.post("/console/profile/language", data={"language": "en"})
            assert language_of(browser, accepted="zh") == "en"


def test_a_refusal_is_wholly_in_the_readers_language(stack):
    form = {"secret": urlsplit(link_for(stack.user())).fragment}
    with http_browser(stack.url) as browser:
        browser.post("/console/sign-in/link", data=form)
        again = browser.post("/console/sign-in/link", data=form, headers={"Accept-Language": "zh"})

    [note] = lxml.html.fromstring(again.text).find_class("problem")
    assert note.text_content().strip() == "此链接已使用或已过期，请向管理员索取新的链接。"
