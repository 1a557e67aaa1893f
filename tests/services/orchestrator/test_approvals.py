"""Calls that another role approves, and runs that go on after their confirmations."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import uuid4

import pytest

from counterfoil_contracts.orchestrator.calls import ConfirmationRequired, NotConfirmed
from counterfoil_contracts.refusals import Forbidden, NotFound
from tests.support.runs import Till, calls_of, run_steps, step
from tests.support.waiting import eventually

POSTPONE_NOTICES = """
CREATE FUNCTION postpone() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.due_at = now() + interval '1 day'; RETURN NEW; END $$;
CREATE TRIGGER postpone BEFORE INSERT ON tasks FOR EACH ROW
WHEN (NEW.body->'notice'->>'kind' = 'confirmation') EXECUTE FUNCTION postpone();
"""


@pytest.fixture(scope="module")
def role(stack):
    name = f"treasury_{uuid4().hex[:8]}"
    stack.admin.http.post("/roles", json={"name": name}).raise_for_status()
    return name


@pytest.fixture(scope="module")
def shared_till(stack, role):
    with Till() as till:
        till.register(stack)
        stack.admin.client.capabilities.review(till.pay, approver=role)
        yield till
    stack.admin.http.delete(f"/capabilities/{till.name}")


@pytest.fixture
def till(shared_till):
    shared_till.paid.clear()
    return shared_till


@pytest.fixture
def payment(till):
    return step(till.pay, to=uuid4().hex)


@pytest.fixture
def clerk(stack, role):
    """Holds the approver's role too, which must not be enough."""
    return stack.user(role)


@pytest.fixture(scope="module")
def approver(stack, role):
    return stack.user(role)


def ended(user, run):
    return user.client.assistant.run(run.run_id, wait=60)


def test_another_person_approves_and_the_run_goes_on(clerk, approver, till, payment):
    run = run_steps(clerk, payment, step("get_expense_policy"))
    asked = run.confirmation

    assert (run.status, run.result.effects, till.paid) == ("blocked", (), [])
    assert asked.expires_at > datetime.now(UTC) + timedelta(days=6)
    assert asked.id in [each.id for each in approver.client.assistant.confirmations()]
    eventually(
        lambda: asked.url in [n["link"] for n in approver.http.get("/inbox").json()["items"]]
    )
    seen = approver.client.assistant.decide(asked.id, "approve")

    assert (seen.status, seen.conversation_id) == ("succeeded", None)
    trace = ended(clerk, run)
    assert calls_of(clerk, run) == [(till.pay, "succeeded"), ("get_expense_policy", "succeeded")]
    [effect] = trace.result.effects
    assert (effect.tool, effect.approved_by.id) == (till.pay, approver.id)
    assert trace.result.answer not in seen.result.answer
    [told] = eventually(lambda: clerk.http.get("/inbox").json()["items"])
    assert trace.result.answer[:50] in told["body"]
    assert asked.url not in approver.http.get("/inbox").text


def test_nobody_but_another_person_with_the_role_can_approve(stack, clerk, approver, till, payment):
    asked = run_steps(clerk, payment).confirmation
    for_clerk = run_steps(stack.admin, step(till.pay, to="admin"), user_id=clerk.id).confirmation

    assert list(clerk.client.assistant.confirmations()) == []
    with pytest.raises(Forbidden, match="Nobody approves their own"):
        clerk.client.assistant.decide(asked.id, "approve")
    with pytest.raises(NotFound):
        stack.user().client.assistant.decide(asked.id, "approve")
    with pytest.raises(Forbidden):
        stack.agent_of(approver).client.assistant.decide(asked.id, "approve")
    with pytest.raises(NotFound):
        stack.admin.client.assistant.decide(for_clerk.id, "approve")
    assert till.paid == []


def test_a_persons_direct_call_waits_for_the_approver_too(clerk, approver, till, payment):
    with pytest.raises(ConfirmationRequired, match="Another person") as waits:
        clerk.client.capabilities.call(till.pay, payment["arguments"])
    with pytest.raises(NotConfirmed, match="already waits"):
        clerk.client.capabilities.call(till.pay, payment["arguments"])

    assert till.paid == []
    approver.client.assistant.decide(waits.value.members["confirmation"]["id"], "approve")
    assert till.paid == [payment["arguments"]]


def test_a_rejection_reaches_the_requester_with_its_reason(clerk, approver, till, payment):
    run = run_steps(clerk, payment, step("get_expense_policy"))

    approver.client.assistant.decide(run.confirmation.id, "reject", "No order for it")

    trace = ended(clerk, run)
    assert (trace.status, trace.tool_calls, till.paid) == ("blocked", (), [])
    assert f"{approver.name} rejected it. The reason: “No order for it”" in trace.result.answer


def test_approvers_are_asked_once_for_the_same_call_of_one_account(stack, clerk, payment):
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda user: run_steps(user, payment), (clerk, clerk)))

    assert sorted(run.requires_confirmation for run in runs) == [False, True]
    assert {run.status for run in runs} == {"blocked"}
    assert run_steps(stack.user(), payment).requires_confirmation


def test_a_revoked_run_no_longer_says_that_it_waits(clerk, approver, payment):
    run = run_steps(clerk, payment)
    eventually(lambda: run.confirmation.url in approver.http.get("/inbox").text)

    clerk.client.assistant.revoke(run.run_id)

    assert "The run was revoked." in ended(clerk, run).result.answer
    assert run.confirmation.url not in approver.http.get("/inbox").text


def test_a_late_notice_does_not_ask_for_what_is_void(stack, clerk, approver, payment):
    stack.sql("orchestrator", POSTPONE_NOTICES)
    try:
        run = run_steps(clerk, payment)
        its_notice = f"body->'notice'->>'run_id' = '{run.run_id}'"
        queued = partial(stack.sql, "orchestrator", f"SELECT 1 FROM tasks WHERE {its_notice}")
        eventually(lambda: queued())
    finally:
        stack.sql("orchestrator", "DROP FUNCTION postpone CASCADE")

    clerk.client.assistant.revoke(run.run_id)
    stack.sql("orchestrator", f"UPDATE tasks SET due_at = now() WHERE {its_notice}")

    eventually(lambda: not queued())
    assert run.confirmation.url not in approver.http.get("/inbox").text


def test_a_second_risky_step_is_asked_for_after_the_first(stack, hotel):
    manager = stack.user("revenue")
    puts = [step("put_rule_set", property=f"{hotel}{n}", text="{}") for n in (1, 2)]
    first = run_steps(manager, *puts)

    second = manager.client.assistant.decide(first.confirmation.id, "approve")

    assert (second.status, len(second.result.effects)) == ("blocked", 1)
    assert "Nothing has been done" not in second.result.answer
    last = manager.client.assistant.decide(second.confirmation.id, "reject")
    assert (last.status, len(last.result.effects)) == ("blocked", 1)
    assert last.result.answer.startswith("What was changed:")


def test_an_approval_that_nobody_gives_ends_its_run(stack, clerk, payment):
    run = run_steps(clerk, payment)
    lapse = "UPDATE confirmations SET expires_at = now() WHERE id = %s"
    stack.sql("orchestrator", lapse, run.confirmation.id)
    stack.sql("orchestrator", "UPDATE tasks SET due_at = now() WHERE kind = 'expire_confirmations'")

    eventually(lambda: "Nobody decided" in ended(clerk, run).result.answer)


def test_a_confirmation_of_ones_own_is_void_once_the_tool_has_an_approver(stack, role):
    with Till() as till:
        till.register(stack)
        clerk = stack.user()
        asked = run_steps(clerk, step(till.pay)).confirmation
        stack.admin.client.capabilities.review(till.pay, approver=role)

        reply = clerk.http.post(f"/confirmations/{asked.id}", json={"decision": "approve"})

        assert (reply.json()["code"], till.paid) == ("confirmation_void", [])
    stack.admin.http.delete(f"/capabilities/{till.name}")


def test_an_approval_outlives_its_conversation(clerk, approver, till, payment):
    run = run_steps(clerk, payment)
    clerk.client.assistant.delete_conversations()

    approver.client.assistant.decide(run.confirmation.id, "approve")

    assert (ended(clerk, run).status, len(till.paid)) == ("succeeded", 1)
