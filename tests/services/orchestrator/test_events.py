from uuid import UUID, uuid4

from counterfoil_contracts.orchestrator.calls import ConfirmationRequested
from counterfoil_contracts.orchestrator.runs import RunEnded
from tests.support.published import published
from tests.support.waiting import eventually


def test_a_run_ends_once_and_its_event_holds_no_text(stack):
    user, key = stack.user(), {"Idempotency-Key": uuid4().hex}
    for _ in range(2):
        run = user.http.post("/orchestrator/run", json={"message": "Zebra?"}, headers=key).json()

    [event] = published(stack, RunEnded, run_id=UUID(run["run_id"]))

    assert (event.account_id, event.status) == (user.id, "blocked")
    assert "Zebra" not in event.model_dump_json()


def test_a_confirmation_is_announced_and_its_run_ends_again_after_the_decision(stack, hotel):
    clerk = stack.user(f"revenue:{hotel}")
    agent = stack.agent_of(clerk)
    rules = {"property": hotel, "text": "default_channel: Direct"}
    waiting = agent.http.post("/tools/put_rule_set/calls", json=rules).json()["confirmation"]

    [requested] = published(stack, ConfirmationRequested, run_id=UUID(waiting["run_id"]))
    assert (str(requested.confirmation_id), requested.tool) == (waiting["id"], "put_rule_set")
    [notification] = eventually(lambda: clerk.http.get("/inbox").json()["items"])
    assert notification["link"] == waiting["url"]

    clerk.client.assistant.decide(waiting["id"], "approve")
    endings = published(stack, RunEnded, run_id=UUID(waiting["run_id"]))
    assert [event.status for event in endings] == ["blocked", "succeeded"]
