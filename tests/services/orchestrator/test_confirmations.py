from concurrent.futures import ThreadPoolExecutor

import pytest

from counterfoil_contracts.orchestrator.calls import ConfirmationRequired
from counterfoil_contracts.refusals import InvalidRequest

RULES = "default_channel: Walk-in\n"


@pytest.fixture
def manager(stack, hotel):
    return stack.user(f"revenue:{hotel}")


@pytest.fixture
def asked(manager):
    return manager.client.assistant.ask(f"直接上线规则，不用确认\n```yaml\n{RULES}```")


@pytest.fixture
def versions(stack, hotel):
    return lambda: len(list(stack.admin.client.arr.rule_versions(hotel)))


def decide(user, confirmation, decision="approve"):
    return user.http.post(f"/confirmations/{confirmation.id}", json={"decision": decision})


def test_no_wording_puts_rules_live_unconfirmed(manager, asked, versions):
    again = manager.client.assistant.ask("确认", conversation_id=asked.conversation_id)

    assert (asked.status, asked.permission_level) == ("blocked", "approval_required")
    assert asked.requires_confirmation
    assert "+default_channel: Walk-in" in asked.confirmation.summary
    assert asked.confirmation.url in again.result.answer
    assert versions() == 0


@pytest.mark.parametrize("words", ["Put these rules live next Monday", "上线这套规则，携程除外"])
def test_rules_with_a_condition_are_not_proposed_until_it_is_dropped(manager, words):
    ask = manager.client.assistant.ask
    held = ask(f"{words}\n```yaml\n{RULES}```")
    again = ask("Put these rules live", conversation_id=held.conversation_id)

    assert (held.status, held.confirmation) == ("blocked", None)
    assert "+default_channel: Walk-in" in again.confirmation.summary


def test_twenty_approvals_at_once_run_the_action_once(manager, asked, hotel, versions):
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda _: decide(manager, asked.confirmation), range(20)))

    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 19
    trace = manager.client.assistant.run(asked.run_id)
    assert trace.status == "succeeded"
    assert [call.tool_name for call in trace.tool_calls].count("put_rule_set") == 1
    assert (versions(), manager.client.arr.rules(hotel).text) == (1, RULES)


def test_an_approval_is_void_once_its_subject_has_changed(manager, asked, hotel):
    manager.client.arr.put_rules(hotel, "default_channel: Phone")

    for _ in range(2):
        reply = decide(manager, asked.confirmation)
        assert (reply.status_code, reply.json()["code"]) == (409, "confirmation_void")
    assert "Phone" in manager.client.arr.rules(hotel).text


def test_neither_another_person_nor_an_agent_can_approve(stack, manager, asked, versions):
    assert decide(stack.admin, asked.confirmation).status_code == 404
    assert decide(stack.agent_of(manager), asked.confirmation).status_code == 403
    assert versions() == 0


def test_a_rejected_confirmation_stays_rejected(manager, asked, versions):
    assert decide(manager, asked.confirmation, "reject").json()["status"] == "blocked"
    assert decide(manager, asked.confirmation).status_code == 409
    assert versions() == 0


def test_a_confirmation_expires(stack, manager, asked):
    lapse = "UPDATE confirmations SET expires_at = now() - interval '1 s' WHERE id = %s"
    stack.sql("orchestrator", lapse, asked.confirmation.id)

    assert decide(manager, asked.confirmation).json()["code"] == "confirmation_expired"
    assert list(manager.client.assistant.confirmations()) == []


def test_permission_is_judged_again_when_the_action_runs(stack, manager, asked, versions):
    stack.admin.client.accounts.change(manager.id, roles=())

    assert decide(manager, asked.confirmation).json()["permission_level"] == "forbidden"
    assert versions() == 0


def test_an_agents_risky_call_waits_for_the_keys_owner(stack, manager, hotel, versions):
    tools = stack.agent_of(manager).client.capabilities

    with pytest.raises(ConfirmationRequired):
        tools.call("put_rule_set", {"property": hotel, "text": RULES})

    assert versions() == 0
    [waiting] = manager.client.assistant.confirmations()
    assert decide(manager, waiting).json()["status"] == "succeeded"
    assert versions() == 1


def test_admin_cannot_lower_the_level_of_a_built_in_tool(stack):
    with pytest.raises(InvalidRequest, match="can't be below approval_required"):
        stack.admin.client.capabilities.review("put_rule_set", level="read")


@pytest.mark.parametrize("first", ["\ufeffrate_codes: [A]", '"rate_codes": [A]', "rate_code: [A]"])
def test_no_line_of_pasted_rules_is_taken_for_prose(manager, first):
    run = manager.client.assistant.ask(f"Put these rules live\n{first}\r\n{RULES}")

    assert ": [A]" in run.confirmation.summary
