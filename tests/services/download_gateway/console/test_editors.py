"""No editor saves over a change that its user has not seen."""

from datetime import date

import pytest
from playwright.sync_api import expect

from counterfoil_contracts.orchestrator.expenses import Line
from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.console import press
from tests.support.office import RULES, SOP

pytestmark = pytest.mark.long
CARDS = [Card(name="car", description="Cars"), Card(name="flight", description="Flights")]
MINE, THEIRS = (f"{SOP}\n{who} wrote this.\n" for who in ("I", "A colleague"))


@pytest.fixture
def editor(stack, hotel):
    editor = stack.user("routing")
    editor.client.routing.put_lob(hotel, CARDS, SOP)
    return editor


def leave_and_come_back(page, meanwhile):
    page.get_by_role("link", name="Files", exact=True).click()
    page.wait_for_url("**/console/files")
    meanwhile()
    page.go_back()


def is_refused(page):
    expect(page.locator(".problem, .note.good")).to_be_visible()
    return page.locator(".problem").is_visible()


def test_back_keeps_an_edit_of_an_sop_but_not_over_a_newer_version(tab, editor, hotel):
    page, routing = tab(editor), editor.client.routing
    page.goto(f"/console/routing/{hotel}")
    page.get_by_label("SOP (Markdown)").fill(MINE)

    leave_and_come_back(page, lambda: routing.put_sop(hotel, THEIRS))
    expect(page.get_by_label("SOP (Markdown)")).to_have_value(MINE)
    press(page, "Put live")

    assert is_refused(page)
    assert routing.lob(hotel).sop.raw_content == THEIRS
    page.reload()
    expect(page.get_by_label("SOP (Markdown)")).to_have_value(THEIRS)


def test_back_after_a_save_shows_the_sop_that_is_live(tab, editor, hotel):
    page = tab(editor)
    page.goto(f"/console/routing/{hotel}")
    page.get_by_label("SOP (Markdown)").fill(MINE)
    press(page, "Put live")
    page.wait_for_url("**done=live")
    editor.client.routing.put_sop(hotel, THEIRS)

    page.go_back()

    assert page.get_by_label("SOP (Markdown)").input_value() == THEIRS


def test_a_restore_from_an_old_page_is_refused(tab, editor, hotel):
    page, routing = tab(editor), editor.client.routing
    routing.put_sop(hotel, MINE)
    page.goto(f"/console/routing/{hotel}/versions/1")
    routing.put_sop(hotel, THEIRS)

    press(page, "Restore")

    assert is_refused(page)
    assert routing.lob(hotel).sop.raw_content == THEIRS


def test_back_does_not_put_rules_over_a_newer_version(stack, tab, hotel):
    manager = stack.user(f"revenue:{hotel}")
    page, arr = tab(manager), manager.client.arr
    page.goto("/console/rules?editor=yaml")
    page.get_by_label("Rule set (YAML)").fill("default_channel: Mine")

    leave_and_come_back(page, lambda: arr.put_rules(hotel, RULES))
    press(page, "Put live")

    assert is_refused(page)
    assert arr.rules(hotel).text == RULES


def test_back_does_not_put_a_claims_lines_over_newer_ones(stack, tab):
    user = stack.user()
    page, expenses = tab(user), user.client.expenses
    first, newer = (
        Line(amount=amount, currency="CNY", date=date(2026, 3, 2), category="taxi")
        for amount in (10, 30)
    )
    claim_id = expenses.create([first]).claim_id
    page.goto(f"/console/claims/{claim_id}")
    page.get_by_label("Amount").first.fill("20")

    leave_and_come_back(page, lambda: expenses.update(claim_id, [newer]))
    press(page, "Save the draft")

    assert is_refused(page)
    assert expenses.claim(claim_id).lines == (newer,)


def test_an_old_page_of_an_account_does_not_give_a_role_back(stack, tab):
    user, page = stack.user("finance"), tab(stack.user("admin"))
    page.goto(f"/console/accounts/{user.id}")
    stack.admin.http.patch(f"/accounts/{user.id}", json={"roles": []}).raise_for_status()

    page.get_by_label("Time zone").select_option("Asia/Shanghai")
    press(page, "Save")

    assert is_refused(page)
    assert user.client.accounts.me().roles == ()
    page.reload()
    page.get_by_label("Time zone").select_option("Asia/Shanghai")
    press(page, "Save")
    assert not is_refused(page)
    assert user.client.accounts.me().time_zone == "Asia/Shanghai"


def test_the_chats_form_does_not_put_a_claims_lines_over_newer_ones(stack, tab):
    user = stack.user()
    page, expenses = tab(user), user.client.expenses
    run = user.client.assistant.ask("昨天打车35，午饭48")
    page.goto(f"/console/assistant/{run.conversation_id}")
    claim = expenses.claim(run.result.draft_payload["claim_id"])
    newer = expenses.update(claim.claim_id, claim.lines[:1]).lines

    press(page, "Save the draft")

    expect(page.locator(".bubble.stack:not(:has(.working))")).to_have_count(2)
    assert expenses.claim(claim.claim_id).lines == newer
    expect(page.locator("fieldset.line")).to_have_count(1)
    page.get_by_label("Amount").fill("36")
    press(page, "Save the draft")
    expect(page.locator(".bubble.stack:not(:has(.working))")).to_have_count(3)
    assert [line.amount for line in expenses.claim(claim.claim_id).lines] == [36]
