import json
from uuid import uuid4

from tests.support.waiting import eventually


def published(stack, event, run_id):
    rows = stack.sql(
        "orchestrator",
        "SELECT envelope FROM outbox WHERE subject LIKE %s AND envelope LIKE %s ORDER BY id",
        f"%.{event}.%",
        f"%{run_id}%",
    )
    return [json.loads(row.envelope)["body"] for row in rows]


def test_a_run_ends_once_and_its_event_holds_no_text(stack):
    user, key = stack.user(), {"Idempotency-Key": uuid4().hex}
    for _ in range(2):
        run = user.http.post("/orchestrator/run", json={"message": "Zebra?"}, headers=key).json()

    [event] = published(stack, "RunEnded", run["run_id"])

    assert (event["account_id"], event["status"]) == (str(user.id), "blocked")
    assert "Zebra" not in json.dumps(event)


def test_a_confirmation_is_announced_and_its_run_ends_again_after_the_decision(stack, hotel):
    clerk = stack.user(f"revenue:{hotel}")
    agent = stack.agent_of(clerk)
    rules = {"property": hotel, "text": "default_channel: Direct"}
    waiting = agent.http.post("/tools/put_rule_set/calls", json=rules).json()["confirmation"]

    [requested] = published(stack, "ConfirmationRequested", waiting["run_id"])
    assert (requested["confirmation_id"], requested["tool"]) == (waiting["id"], "put_rule_set")
    [notification] = eventually(lambda: clerk.http.get("/inbox").json()["items"])
    assert notification["link"] == waiting["url"]

    clerk.client.assistant.decide(waiting["id"], "approve")
    endings = published(stack, "RunEnded", waiting["run_id"])
    assert [event["status"] for event in endings] == ["blocked", "succeeded"]
