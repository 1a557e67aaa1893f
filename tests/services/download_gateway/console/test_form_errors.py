"""A validation error stands beside its field, in the page's language."""

from types import SimpleNamespace

import lxml.html
import pytest
from fastapi import Request
from playwright.sync_api import expect

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Problem
from counterfoil_contracts.validation import invalid_field
from download_gateway.console import refusals
from download_gateway.console.forms import map_row_errors
from download_gateway.settings import GatewaySettings
from tests.support.console import press, signed_in

pytestmark = pytest.mark.long


def field(page, name):
    return page.locator(f'[name="{name}"]')


def expect_error(page, name, cause):
    expect(field(page, name)).to_have_attribute("aria-invalid", "true")
    expect(field(page, name)).to_have_accessible_description(cause)


def test_errors_stand_beside_their_fields_until_they_are_put_right(stack, tab):
    page = tab(stack.user(), locale="zh-CN")
    page.goto("/console/claims/new")

    press(page, "保存草稿")
    top = page.locator(".claim-editor > :first-child")
    expect(top).to_have_text("报销明细 请至少填写 1 项")
    expect(top).to_be_focused()

    field(page, "lines.1.amount").fill("58")
    press(page, "保存草稿")
    expect_error(page, "lines.1.date", "此项必填")
    expect_error(page, "lines.1.category", "此项必填")
    expect(field(page, "lines.1.date")).to_be_focused()
    expect(field(page, "lines.1.amount")).to_have_value("58")
    expect(page.locator(".problem")).to_have_count(0)

    field(page, "lines.1.date").fill("2026-03-05")
    press(page, "保存草稿")
    expect(page.locator(".field-error")).to_have_count(1)
    expect(page.locator("[aria-invalid]")).to_have_attribute("name", "lines.1.category")


def test_an_error_finds_its_line_when_an_earlier_line_is_removed(stack, tab):
    user = stack.user()
    line = {"amount": "58", "currency": "CNY", "date": "2026-03-05", "category": "taxi"}
    claim = user.http.post("/expense-claims", json={"lines": [line, line]}).json()
    page = tab(user)
    page.goto(f"/console/claims/{claim['claim_id']}")

    field(page, "lines.1.remove").check()
    field(page, "lines.2.amount").fill("")
    press(page, "Save the draft")

    expect_error(page, "lines.2.amount", "Give the amount.")


def test_an_error_deep_in_a_command_finds_the_field_that_it_came_from(stack, tab):
    page = tab(stack.user("qa"))
    page.goto("/console/patrol")

    page.get_by_text("New campaign").click()
    typed = {"name": "Shop", "url": "http://127.0.0.1/chat", "goals.0.text": "Buy a hat"}
    for name, value in (typed | {"reply_path": "a b"}).items():
        field(page, name).fill(value)
    press(page, "Create")

    expect(page.locator("[aria-invalid]")).to_have_attribute("name", "reply_path")


@pytest.mark.parametrize(
    ("path", "form", "name"),
    [
        ("rules", {"action": "put", "property": "NEW", "text": "a: [", "replaces": 0}, "text"),
        ("accounts", {"name": "admin"}, "name"),
        ("tasks", {"name": "Daily", "cron": "0 9 * * *"}, "message"),
    ],
)
def test_a_refusal_that_concerns_one_field_is_addressed_to_it(stack, path, form, name):
    with signed_in(stack.url, stack.admin) as browser:
        note = browser.post(f"/console/{path}", data=form, headers={"HX-Request": "true"})

    assert lxml.html.fromstring(note.text).xpath("//@data-field") == [name]


def test_a_services_error_is_addressed_to_the_forms_field_in_the_pages_language():
    sent = invalid_field("draft.lines.0.amount", Text("this is required")).problem()
    gateway = SimpleNamespace(settings=GatewaySettings())
    request = Request(
        {
            "type": "http",
            "method": "POST",
            "path": "/console/claims",
            "query_string": b"",
            "headers": [(b"hx-request", b"true"), (b"accept-language", b"zh")],
            "app": SimpleNamespace(state=SimpleNamespace(gateway=gateway)),
        }
    )
    map_row_errors(request, "lines", ["lines.3"])

    response = refusals.respond(request, Problem.model_validate_json(sent.model_dump_json()))

    [cause] = lxml.html.fromstring(response.body.decode()).find_class("cause")
    assert (cause.getparent().get("data-field"), cause.text) == ("lines.3.amount", "此项必填")
