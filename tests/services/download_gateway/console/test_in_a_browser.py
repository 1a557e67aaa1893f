"""What people come to the console to do, done in Chromium."""

import hashlib
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from counterfoil_contracts.orchestrator.calls import ConfirmationRequired
from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support import opera
from tests.support.console import press
from tests.support.invoices import Invoice
from tests.support.office import RULES, SOP

pytestmark = pytest.mark.long

PASSWORD = "a password of some length"


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def downloaded(page):
    with page.expect_download() as download:
        follow(page, "Download")
    return download.value.suggested_filename, download.value.path().read_bytes()


def say(page, message):
    page.locator("#message").fill(message)
    page.keyboard.press("Enter")
    expect(page.locator(".asked").last).to_have_text(message)
    expect(page.locator(".working")).to_have_count(0)


def shows(page, text):
    expect(page.locator("main")).to_contain_text(text)


def test_a_clerk_goes_from_an_upload_to_the_workbook_that_the_ledger_names(stack, tab, hotel):
    clerk = stack.user(f"revenue:{hotel}")
    page = tab(clerk)

    page.goto("/console/uploads")
    choose(page, "broken.xml", b"<RES_DETAIL><LIST_G")
    press(page, "Upload")
    shows(page, "No day has changed.")

    page.goto("/console/uploads")
    choose(page, "到店.xml", opera.export([opera.row("100"), opera.row("201")], hotel))
    press(page, "Upload")
    _, workbook = downloaded(page)

    report = clerk.client.arr.day(hotel, opera.DAY).report
    assert hashlib.sha256(workbook).hexdigest() == report.sha256
    follow(page, "Open the day")
    shows(page, "150.50")


def test_a_claim_goes_from_an_employees_sentence_to_an_approvers_payment(stack, tab):
    employee = stack.user()
    own, approver = tab(employee), tab(stack.user("finance"))

    own.goto("/console/assistant")
    say(own, "Taxi yesterday")
    own.get_by_label("Amount").fill("58.00")
    press(own, "Save the draft")
    shows(own, "Open the claim")
    chat = own.url
    follow(own, "Open the claim")
    [claim] = employee.client.expenses.claims()
    day = employee.client.expenses.claim(claim.claim_id).lines[0].date
    choose(own, "发票.pdf", Invoice(total="58.00", tax="1.69", day=day).pdf())
    shows(own, "The receipt is attached.")
    own.goto(chat)
    say(own, "Submit it")
    expect(own.locator(".asking")).to_contain_text("58.00")
    assert employee.client.expenses.claim(claim.claim_id).status == "draft"
    press(own, "Confirm")
    expect(own.locator(".asking")).to_have_count(0)

    approver.goto("/console/queue")
    follow(approver, claim.claim_no)
    expect(approver.locator("img.preview")).not_to_have_js_property("naturalWidth", 0)
    press(approver, "Approve")
    approver.get_by_label("Payment reference").fill("BANK-7")
    press(approver, "Record the payment")
    shows(approver, "The payment is recorded.")

    paid = employee.client.expenses.claim(claim.claim_id)
    assert (paid.status, str(paid.total)) == ("paid", "58.00")


def test_a_share_opens_for_its_recipient_until_it_is_revoked(stack, tab):
    colleague = stack.user()
    owner, recipient = tab(stack.user()), tab(colleague)

    owner.goto("/console/files")
    choose(owner, "page.html", b"<script>alert(1)</script>")
    press(owner, "Upload")
    expect(owner.get_by_role("alert").filter(has_text="Line 1")).to_be_visible()
    choose(owner, "计划.html", content := "<meta charset=utf-8><h1>三月计划</h1>".encode())
    press(owner, "Upload")
    owner.get_by_label("Share with the account").fill(colleague.name)
    press(owner, "Share")
    link = owner.get_by_role("link", name="Link", exact=True).get_attribute("href")

    recipient.goto("/console/files/shared")
    follow(recipient, "计划.html")
    expect(recipient.frame_locator("iframe").locator("h1")).to_have_text("三月计划")
    assert downloaded(recipient) == ("计划.html", content)

    press(owner, "Revoke")
    shows(owner, "The share is revoked.")
    assert recipient.goto(link).status == 404
    shows(recipient, "This page can't be shown")


def test_a_new_account_comes_in_by_its_link_and_from_then_on_by_keyboard(stack, tab):
    admin, name = tab(stack.user("admin")), f"职员-{uuid4().hex[:8]}"
    admin.goto("/console/accounts")
    admin.get_by_text("New account").click()
    admin.get_by_role("textbox", name="Name").fill(name)
    admin.get_by_label("finance").check()
    press(admin, "Create")

    page = tab()
    page.goto(admin.locator("input[name=link]").input_value())
    follow(page, name)
    page.locator("input[name=password]").fill(PASSWORD)
    page.locator("input[name=again]").fill(PASSWORD)
    press(page, "Set the password")
    shows(page, "Your password is set.")
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")

    page.goto("/console/queue")
    expect(page.get_by_label("Account")).to_be_focused()
    page.keyboard.insert_text(name)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    page.wait_for_url("**/console/queue")


def test_a_download_link_asks_to_sign_in_and_then_downloads(stack, tab):
    user, page = stack.user(), tab()
    user.client.accounts.set_password(user.id, PASSWORD)
    file = user.client.files.save_html("<h1>Notes</h1>", "notes.html")

    page.goto(file.download_url)
    page.get_by_label("Account").fill(user.name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_download() as download:
        press(page, "Sign in")

    assert hashlib.sha256(download.value.path().read_bytes()).hexdigest() == file.sha256


def test_an_agents_request_is_approved_from_its_link(stack, tab, hotel):
    manager = stack.user("revenue")
    tools = stack.agent_of(manager).client.capabilities
    with pytest.raises(ConfirmationRequired) as waiting:
        tools.call("put_rule_set", {"property": hotel, "text": RULES})

    page = tab(manager)
    page.goto(waiting.value.problem().confirmation["url"])
    expect(page.locator(".asking")).to_contain_text(hotel)
    assert manager.client.arr.rules(hotel).property != hotel
    press(page, "Confirm")

    shows(page, "Succeeded")
    assert manager.client.arr.rules(hotel).text == RULES


def test_rules_are_tried_on_a_day_before_they_go_live(stack, tab, hotel):
    manager = stack.user(f"revenue:{hotel}")
    export = opera.export([opera.row("1000", RATE_CODE="TOUR")], hotel)
    manager.http.post("/arr/jobs?wait=60", content=export).raise_for_status()
    page = tab(manager)

    page.goto("/console/rules")
    follow(page, "YAML")
    page.get_by_label("Arrivals from").first.fill(str(opera.DAY))
    page.get_by_label("Arrivals until").first.fill(str(opera.DAY))
    page.get_by_label("Rule set (YAML)").fill("no_such_setting: 1")
    press(page, "See the effect")
    expect(page.locator(".field-error")).to_contain_text("no_such_setting")
    page.get_by_label("Rule set (YAML)").fill(RULES)
    press(page, "See the effect")
    expect(page.locator(".result")).to_contain_text("455.00")
    expect(page.locator(".field-error")).to_have_count(0)
    assert manager.client.arr.rules(hotel).property != hotel
    press(page, "Put live")

    shows(page, "This version is live.")
    assert manager.client.arr.rules(hotel).text == RULES


def test_an_sop_is_checked_put_live_tried_and_corrected(stack, tab, hotel):
    editor = stack.user("routing")
    cards = [Card(name="car", description="Cars"), Card(name="flight", description="Flights")]
    editor.client.routing.put_lob(hotel, cards)
    page = tab(editor)

    page.goto(f"/console/routing/{hotel}")
    page.get_by_label("SOP (Markdown)").fill(SOP.replace("GLOBAL_RULES", "RULES"))
    press(page, "Check and dry-run")
    expect(page.locator(".field-error")).to_contain_text("line 1: [RULES] is not supported")
    page.get_by_label("SOP (Markdown)").fill(SOP.replace("`car`", "`boat`"))
    press(page, "Check and dry-run")
    shows(page, "Line 6 · This LOB has no agent boat")
    page.get_by_label("SOP (Markdown)").fill(SOP)
    press(page, "Put live")
    shows(page, "This version is live.")

    page.get_by_label("Message", exact=True).fill("Pick me up from flight CA1234")
    press(page, "Route")
    expect(page.locator(".result strong")).to_have_text("car")
    page.get_by_label("It should go to").select_option("flight")
    press(page, "Correct")
    shows(page, "The correction is live")


def test_a_chinese_browser_gets_chinese_and_a_phone_gets_the_menu(stack, tab):
    page = tab(stack.user(), locale="zh-CN", viewport={"width": 320, "height": 640})

    press(page, "菜单")
    page.locator("#menu").get_by_role("link", name="助手").click()
    say(page, "昨天打车58元")

    press(page, "提交报销单")
    expect(page.locator(".asking")).to_contain_text("58.00")


def test_deleting_a_conversation_leaves_the_others(stack, tab):
    user = stack.user()
    kept, deleted = (user.client.assistant.ask(said) for said in ("Taxi today", "Lunch today"))
    page = tab(user)
    page.on("dialog", lambda question: question.accept())

    page.goto(f"/console/assistant/{deleted.conversation_id}")
    press(page, "Delete")

    expect(page.locator("aside .item")).to_have_count(1)
    assert user.client.assistant.conversation(kept.conversation_id)
