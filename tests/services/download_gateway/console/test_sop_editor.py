"""The routing pages in a browser: results that go out of date, line numbers, and consent."""

import pytest
from playwright.sync_api import expect

from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.console import press
from tests.support.office import SOP

pytestmark = pytest.mark.long

CARDS = [Card(name="car", description="Cars"), Card(name="flight", description="Flights")]
TO_NOBODY = '- Query: "By sea" → `boat`\n'


@pytest.fixture
def owner(stack, hotel):
    owner = stack.user("routing")
    owner.client.routing.put_lob(hotel, CARDS, SOP)
    return owner


@pytest.fixture
def page(tab, owner, hotel):
    page = tab(owner, viewport={"width": 375, "height": 640})
    page.goto(f"/console/routing/{hotel}?done=live")
    return page


def test_good_news_goes_with_an_edit_or_a_failure(page, owner, hotel):
    sop, good = page.get_by_label("SOP (Markdown)"), page.locator(".note.good")
    expect(good).to_have_text("This version is live.")
    sop.fill(SOP + TO_NOBODY)
    expect(good).to_have_count(0)

    press(page, "Check and dry-run")
    expect(good).to_contain_text("The SOP is valid")
    sop.fill(SOP)
    expect(good).to_have_count(0)
    expect(page.get_by_text("This check is out of date")).to_be_visible()
    expect(page.get_by_text("no agent boat")).to_be_visible()

    press(page, "Check and dry-run")
    expect(good).to_be_visible()
    owner.client.routing.put_sop(hotel, f"{SOP}A colleague wrote this.")
    press(page, "Put live")
    expect(page.locator(".problem")).to_be_visible()
    expect(good).to_have_count(0)


def test_a_check_that_ends_after_an_edit_is_out_of_date(page):
    held = []
    page.route("**/sop", lambda route: held.append(route))
    with page.expect_request("**/sop"):
        press(page, "Check and dry-run")
    page.get_by_label("SOP (Markdown)").fill("## [RULES]")
    held[0].continue_()

    expect(page.get_by_text("This check is out of date")).to_be_visible()
    expect(page.locator(".note.good")).to_have_count(0)


def test_a_warning_and_an_error_lead_to_their_line_below_wrapped_ones(page):
    sop, marked = page.get_by_label("SOP (Markdown)"), page.locator(".marked")
    long = SOP + f"{'A long line that wraps. ' * 9}{'x' * 90}\n" * 12
    sop.fill(long + TO_NOBODY)
    press(page, "Check and dry-run")
    page.get_by_role("link", name="Line 20").first.click()

    expect(marked).to_have_attribute("data-number", "20")
    expect(marked).to_be_in_viewport()
    assert sop.evaluate("area => area.value.slice(area.selectionStart)") == TO_NOBODY
    below_the_last_number = """area => {
        const last = area.previousElementSibling.lastChild;
        return area.scrollHeight - last.offsetTop - last.offsetHeight;
    }"""
    assert 0 <= sop.evaluate(below_the_last_number) < 10  # the padding, and no line more or less

    sop.fill(f"## [RULES]\n{long}")
    press(page, "Put live")
    expect(marked).to_have_text("## [RULES]")
    expect(marked).to_be_in_viewport()


def test_going_ahead_holds_only_for_the_edit_that_was_asked_about(page, owner, hotel):
    page.goto(f"/console/routing/{hotel}/agent?name=car")
    name, go_ahead = page.get_by_label("Agent's name"), page.get_by_role("button", name="Go ahead")
    name.fill("taxi")
    press(page, "Put live")
    expect(go_ahead).to_be_visible()
    name.fill("cab")
    expect(go_ahead).to_have_count(0)

    press(page, "Put live")
    go_ahead.click()
    page.wait_for_url("**done=live")
    assert {card.name for card in owner.client.routing.lob(hotel).agents} == {"cab", "flight"}
