"""An MCP server as a skill: its card, its arguments, and what its calls carry and return."""

from base64 import b64encode

import pytest

from counterfoil_contracts.orchestrator.capabilities import McpServer, Registration
from counterfoil_contracts.supervisor_router.lobs import Card
from orchestrator.mcp_client.results import McpOutput
from tests.support.runs import calls_of, run_steps, step
from tests.support.waiting import eventually

TOP_UP = "Top up the franking machine"


def cards(stack):
    return {card.name: card for card in stack.admin.client.routing.lob("OFFICE").agents}


def test_a_server_has_a_card_while_it_is_on(stack, till):
    registry = stack.admin.client.capabilities
    till.register(stack, description="Postage", examples=[TOP_UP])
    stack.run("capabilities", "review", till.pay, "--example", "Buy stamps")
    till.register(stack)

    card = Card(name=till.name, description="Postage", examples=[TOP_UP, "Buy stamps"])
    assert cards(stack)[till.name] == card
    assert stack.admin.client.routing.route("OFFICE", TOP_UP).agent == till.name
    assert "Example: Buy stamps" in stack.run("capabilities", "show", till.pay).stdout

    registry.review(till.name, active=False)
    assert till.name not in cards(stack)
    registry.review(till.name, active=True)
    assert cards(stack)[till.name] == card
    registry.remove(till.name)
    assert till.name not in cards(stack)


def test_a_server_that_is_added_again_keeps_its_role(stack, till):
    registry = stack.admin.client.capabilities
    till.register(stack, role="finance")

    registry.register(till.name, Registration(mcp_server=McpServer(url=till.url)))
    kept = registry.get(till.name)
    stack.run("capabilities", "add-server", till.name, "--url", till.url, "--role", "")
    changed = registry.get(till.name)

    assert (kept.role, changed.role) == ("finance", None)


@pytest.mark.long
def test_the_cards_catch_up_after_an_outage_and_keep_an_operators_edit(stack, till):
    routing = stack.admin.client.routing
    before = routing.lob("OFFICE")
    own = Card(name="canteen", examples=["What is for lunch?"])
    sop = stack.admin.http.get("/router/lobs/OFFICE").json()["sop"]["raw_content"]
    routing.put_lob("OFFICE", [*before.agents, own], sop=sop)
    try:
        with stack.stopped("supervisor-router"):
            till.register(stack)
        eventually(lambda: till.name in cards(stack))
        assert cards(stack)["canteen"] == own
    finally:
        stack.admin.client.capabilities.remove(till.name)
        routing.put_lob("OFFICE", before.agents, sop=sop)


@pytest.mark.parametrize("name", ["Hotel", "clarify", "run_python"])
def test_a_server_cannot_take_the_name_of_a_skill_or_an_outcome(stack, name):
    body = {"mcp_server": {"command": ["true"]}}

    assert stack.admin.http.put(f"/capabilities/{name}", json=body).json()["code"] == "name_taken"


def test_wrong_arguments_are_refused_before_anyone_is_asked(stack, till):
    till.schema = {"type": "object", "properties": {"amount": {"type": "number"}}}
    till.register(stack)

    run = run_steps(user := stack.user(), step(till.pay, amount="ten"))

    assert (run.confirmation, calls_of(user, run)) == (None, [])
    assert "amount: give a number" in run.result.answer


def test_a_call_names_its_account_its_approver_and_its_key(stack, till):
    till.register(stack)
    user, approver = stack.user(), stack.user("finance")
    reviewed = stack.admin.client.capabilities.review(till.pay, approver="finance")
    lowered = stack.admin.http.patch(f"/capabilities/{till.pay}", json={"level": "read"})
    assert (reviewed.level, lowered.status_code) == ("approval_required", 422)

    run = run_steps(user, step(till.pay, amount=10))
    approver.client.assistant.decide(run.confirmation.id, "approve")

    [call] = user.client.assistant.run(run.run_id).tool_calls
    [meta] = till.metas
    assert meta["counterfoil/account"] == {"id": str(user.id), "name": user.name}
    assert meta["counterfoil/approved_by"] == {"id": str(approver.id), "name": approver.name}
    assert meta["counterfoil/idempotency_key"] == str(call.id)


def test_a_message_reaches_a_tool_by_its_example_with_no_model(stack, till):
    till.register(stack, description="Postage")
    stack.admin.client.capabilities.review(till.pay, examples=[TOP_UP])

    run = stack.user().client.assistant.ask(TOP_UP)

    assert run.confirmation.tool == till.pay
    assert till.pay in run.confirmation.summary


@pytest.mark.parametrize(
    ("text", "structured", "shown"),
    [
        ('{"sku": "A-1"}', {"result": [{"sku": "A-1"}]}, "| A-1 |"),
        ("[ok] Stocked", {"result": "[ok] Stocked"}, "[ok] Stocked"),
        ("Three are left.", {"count": 3}, "Three are left."),
    ],
)
def test_structured_content_is_a_table_unless_the_text_is_prose(text, structured, shown):
    [answer] = McpOutput(text=text, structured=structured).lines()

    assert shown in answer.splitlines()


def test_a_misspelt_approver_is_refused(stack):
    answer = stack.admin.http.patch("/capabilities/export_file", json={"approver": "finanse"})

    assert answer.json()["errors"][0]["field"] == "approver"


def test_resources_and_links_in_a_result_are_kept(stack, till):
    slip = {"uri": "till://slips/7.pdf", "blob": b64encode(b"%PDF-slip").decode()}
    till.content += [
        {"type": "resource", "resource": {"uri": "till://balance", "text": "90 left"}},
        {"type": "resource", "resource": slip},
        {"type": "image", "mimeType": "image/png", "data": b64encode(b"picture").decode()},
        {"type": "image", "mimeType": "image/png", "data": "not base 64!"},
        {"type": "resource_link", "name": "Ledger", "uri": "https://example.com/ledger"},
    ]
    till.register(stack)
    stack.admin.client.capabilities.review(till.pay, level="read")

    result = run_steps(user := stack.user(), step(till.pay)).result

    kept = {file.file_name: user.get(file.download_url).content for file in result.files}
    assert kept == {"7.pdf": b"%PDF-slip", "image.png": b"picture"}
    shown = ("Paid.", "till://balance: 90 left", "Ledger: https://example.com/ledger", "is damaged")
    assert [words for words in shown if words not in result.answer] == []
