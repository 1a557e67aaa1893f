"""A skill without a parser and without a model, through the gateway."""

import lxml.html
import pytest

from tests.support.console import signed_in
from tests.support.expenses import Chat
from tests.support.scripted_model import ScriptedModel, says
from tests.support.stockroom import Stockroom


@pytest.fixture(scope="module")
def stockroom(stack):
    with Stockroom() as stockroom:
        stockroom.install(stack)
        yield stockroom
    stack.admin.client.capabilities.remove(stockroom.name)


@pytest.fixture
def calls(stockroom):
    stockroom.paid.clear()
    return stockroom.paid


@pytest.fixture
def chat(stack):
    return Chat(stack.user())


def test_a_form_keeps_its_values_through_an_error_and_is_submitted_once(chat, calls):
    chat.say("Taxi yesterday 35")
    asked = chat.say("Please log a delivery of SKU-7 to the stockroom").result.review_payload
    assert (asked["slots"]["sku"]["value"], asked["missing_slots"]) == ("SKU-7", ["quantity"])

    wrong = chat.say(action="submit", form={"quantity": 0}).result.review_payload
    assert [field["error"] for field in wrong["fields"]] == [None, "this must be at least 1"]
    runs = [chat.say(action="submit", form={"quantity": "1,200"}) for _ in range(2)]

    assert [(run.status, run.confirmation) for run in runs] == [
        ("succeeded", None),
        ("blocked", None),
    ]
    assert calls == [{"sku": "SKU-7", "quantity": 1200}]


def test_words_and_the_command_complete_a_form_too(stack, chat, calls):
    chat.say("物料 SKU-8 到货了，登记入库")
    chat.say("数量 12")
    chat.say("Record a stockroom delivery")
    stack.run("ask", "--field", "sku=SKU-9", "--field", "quantity=3", key=chat.user.key)

    assert calls == [{"sku": "SKU-8", "quantity": 12}, {"sku": "SKU-9", "quantity": 3}]


def test_the_console_shows_the_form_with_an_error_at_its_field(stack, chat, calls):
    chat.say("Record a stockroom delivery of SKU-7")
    with signed_in(stack.url, chat.user) as browser:

        def submit(page, quantity):
            [form] = [f for f in lxml.html.fromstring(page.text).forms if "tool" in f.fields]
            data = dict(form.fields) | {"values.quantity": quantity}
            return browser.post(form.action, data=data, follow_redirects=True)

        page = submit(browser.get(f"/console/assistant/{chat.conversation_id}"), "<b>many")
        [wrong] = lxml.html.fromstring(page.text).xpath("//input[@aria-invalid]")
        assert (wrong.name, wrong.value) == ("values.quantity", "<b>many")
        submit(page, "4")

    assert calls == [{"sku": "SKU-7", "quantity": 4}]


def test_a_read_runs_at_once_and_is_suggested(chat, calls):
    suggested = [action.message for action in chat.say("给我讲个笑话").result.suggested_actions]
    assert "哪些物料库存不足" in suggested
    assert (chat.say("Which items are low in stock?").status, calls) == ("succeeded", [{}])


def test_an_unclear_tool_is_chosen_by_number_and_then_waits_for_its_confirmation(chat, calls):
    choices = chat.say("Scrap SKU-7 from the stockroom").result.suggested_actions
    [number] = [n for n, choice in enumerate(choices, 1) if choice.label == "Remove item"]
    assert "“Scrap”" in chat.say(str(number)).result.answer

    waiting = chat.say("submit")
    assert (waiting.confirmation.url in chat.say("yes").result.answer, calls) == (True, [])
    assert (chat.confirm(waiting).status, calls) == ("succeeded", [{"sku": "SKU-7"}])


def test_a_rejected_call_does_not_bring_its_form_back(chat, calls):
    waiting = chat.say("删除物料 SKU-5").confirmation
    rejected = chat.user.client.assistant.decide(waiting.id, "reject")
    assert (rejected.result.review_payload, calls) == (None, [])


@pytest.mark.long
def test_a_model_gets_neither_a_forms_values_nor_a_yes(stack, chat, calls):
    with ScriptedModel() as model, stack.restarted_with("orchestrator", LLM_URL=model.url):
        fallback = chat.say("Record a stockroom delivery of SKU-7")
        assert (fallback.result.degraded, bool(model.requests)) == (True, True)
        model.script = lambda _: says("What else?")
        model.requests.clear()
        chat.say("quantity: 2")
        assert (calls, model.requests) == ([{"sku": "SKU-7", "quantity": 2}], [])

        chat.say("Taxi yesterday 35")
        waiting = chat.say("Submit it")
        assert (waiting.confirmation.url in chat.say("OK").result.answer, model.requests) == (
            True,
            [],
        )
