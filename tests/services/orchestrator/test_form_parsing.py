"""From a message to a tool and its arguments. The wordings are model-written."""

from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import Field

from counterfoil_skills import Arguments, Call, Fit, Request, Skill
from counterfoil_skills.testing import SkillHarness
from orchestrator.agents.forms import chat
from orchestrator.agents.forms.form import Form
from orchestrator.agents.forms.matching import match_tool

TODAY = date(2026, 3, 12)
skill = Skill("orders", description="Purchase orders")


class Order(Arguments):
    order_no: str
    supplier: str
    amount: Decimal = Field(gt=0)
    currency: str = "CNY"
    due: date | None = None
    urgent: bool = False
    tags: list[str] = Field(default_factory=list)


@skill.tool(level="read", examples=["Which orders are open?", "有哪些采购单"])
async def list_orders(
    call: Call, status: Literal["open", "closed"] | None = None, since: date | None = None
) -> list[str]:
    """List the orders."""


@skill.tool(level="draft_write", examples=["Create order PO-100", "新建采购单"])
async def create_order(order: Order, call: Call) -> str:
    """Create a purchase order."""


@skill.tool(level="approval_required", examples=["Approve order PO-100", "批准采购单 PO-100"])
async def approve_order(order_no: str, call: Call) -> str:
    """Approve a purchase order."""


def begun(tool, message):
    return chat.begin(tool, skill, Request(message, "en", TODAY))


def after(first, *replies):
    parsed = begun(create_order, first)
    for reply in replies:
        shown = Form.of(create_order, parsed.form.reply().review_payload)
        request = Request("", "en", TODAY, review_action="submit", review_form_values=reply)
        parsed = chat.go_on(shown, Request(reply, "en", TODAY) if reply == str(reply) else request)
    return parsed


@pytest.mark.parametrize(
    "message",
    [
        *("Reject order PO-7", "Cancel order PO-7", "Don't approve order PO-7", "Escalate PO-7"),
        *("Was order PO-7 approved?", "Undo the approval of PO-7", "Approve the leave request"),
        *("驳回采购单 PO-7", "先不要批准采购单 PO-7", "采购单 PO-7 审批不通过", "PO-7 批准了吗"),
    ],
)
def test_a_message_that_resembles_an_approval_is_not_taken_for_one(message):
    margins = {"approve_order": 0.6, "create_order": -0.3, "list_orders": -0.3}
    assert match_tool(message, skill, margins, TODAY).tool is None


@pytest.mark.parametrize("message", ["Please sign off order PO-7", "把采购单 PO-7 审批一下"])
def test_another_verb_of_the_same_kind_chooses_the_tool_unless_the_router_is_down(message):
    assert match_tool(message, skill, {"approve_order": 0.1}, TODAY).tool is approve_order
    assert match_tool(message, skill, {}, TODAY) == (None, [approve_order])


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        (
            "Create order po-7 from Acme Ltd for €1,200.50, due Friday",
            {"order_no": "PO-7", "supplier": "Acme Ltd", "amount": "1200.50", "currency": "EUR"}
            | {"due": "2026-03-13"},
        ),
        (
            "新建采购单PO-7，供应商 华美，金额三千二",
            {"order_no": "PO-7", "supplier": "华美", "amount": "3200"},
        ),
        ("Create order A/77", {"order_no": "A/77"}),
        ("Create a supplier order", {}),
        ("Create order 1001", {}),
        ("Create orders PO-7 and PO-8 for $5 or $6", {}),
        ("Create an order for INV-7", {}),
    ],
)
def test_a_write_is_shown_with_only_what_the_message_gives_beyond_doubt(message, arguments):
    parsed = begun(create_order, message)
    assert (parsed.step, parsed.form.arguments) == ("show", arguments)


@pytest.mark.parametrize(
    ("tool", "message", "step"),
    [
        (list_orders, "Could you show me the closed orders?", "call"),
        (list_orders, "帮我查一下有哪些采购单", "call"),
        (list_orders, "Which orders are not closed?", "show"),
        (list_orders, "Which orders are over 500?", "show"),
        (list_orders, "华美有哪些采购单", "show"),
        (list_orders, "List the orders, since: 5 March", "show"),
        (approve_order, "Approve order PO-7, thanks", "call"),
        (approve_order, "Approve order PO-7 if the price is right", "show"),
    ],
)
def test_a_call_is_made_at_once_only_if_nothing_is_left_over_or_doubtful(tool, message, step):
    assert begun(tool, message).step == step


@pytest.mark.parametrize(
    ("replies", "step", "supplier"),
    [
        (["supplier: Smith, Jones & Co, amount 12"], "call", "Smith, Jones & Co"),
        (["供应商 华美", "１２"], "call", "华美"),
        (["金额 12", "Acme"], "show", "Acme"),
        (["金额 12", "Acme", "好的"], "call", "Acme"),
        (["amount: 12; due: Friday; supplier: Acme"], "show", "Acme"),
        (["amount: 12", "supplier: Acme", "amount: 12"], "show", "Acme"),
        ([{"amount": 12, "supplier": "=1+1"}], "call", "=1+1"),
        ([{"amount": 12, "supplier": "Acme", "suplier": "Acme"}], "show", "Acme"),
        (["amount: 12, supplier: Acme", "算了"], "drop", "Acme"),
    ],
)
def test_replies_complete_the_form(replies, step, supplier):
    parsed = after("Create order PO-7", *replies)
    wanted = {"order_no": "PO-7", "amount": "12", "supplier": supplier}
    assert (parsed.step, parsed.form.arguments.items() >= wanted.items()) == (step, True)


def test_a_reply_that_may_be_a_new_request_is_left_to_the_router():
    assert after("Create order PO-7 for $5", "What was the ARR?").fit == Fit.POSSIBLE


def test_wrong_values_come_back_as_typed_and_the_others_are_read():
    typed = {"amount": "lots", "due": "3/4", "urgent": "是", "tags": "a、b", "currency": "美元"}
    parsed = after("Create order PO-7", typed)
    payload = parsed.form.reply().review_payload

    assert payload["missing_slots"] == ["supplier", "amount", "due"]
    assert payload["slots"]["amount"]["value"] == "lots"
    assert payload["slots"]["due"]["options"] == ["2027-03-04", "2026-04-03"]
    read = {"urgent": True, "tags": ["a", "b"], "currency": "USD"}
    assert parsed.form.arguments.items() >= read.items()


def test_a_sum_in_another_currency_than_the_forms_is_asked_about():
    assert "currency" in after("Create order PO-7 for 5 euros", "amount: £6").missing_slots


async def test_the_harness_says_that_it_has_no_router():
    with pytest.raises(TypeError, match=r"harness\.call"):
        await SkillHarness(skill).send("Which orders are open?")
