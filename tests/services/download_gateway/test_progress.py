"""A run's route and tool calls are sent as they happen."""

import json
from uuid import uuid4

import httpx

from counterfoil.client.progress import follow
from counterfoil_contracts.orchestrator.progress import RouteProgress
from tests.support.runs import Till, run_steps, step

EVENTS = {"Accept": "text/event-stream"}


def events_of(response):
    blocks = (block.splitlines() for block in response.text.split("\n\n"))
    return [(b[0][7:], json.loads(b[1][6:])) for b in blocks if b and b[0].startswith("event: ")]


def test_the_route_and_each_call_precede_the_run(stack):
    user, body = stack.user(), {"message": "Taxi yesterday, 42 yuan"}
    headers = EVENTS | {"Accept-Language": "zh", "Idempotency-Key": str(uuid4())}

    response = user.http.post("/orchestrator/run", json=body, headers=headers)

    (first, route), *calls, (last, run) = events = events_of(response)
    assert (first, route["chosen"], last, run["status"]) == ("route", "expense", "run", "succeeded")
    assert [(name, call["status"]) for name, call in calls[-2:]] == [
        ("tool_call", "running"),
        ("tool_call", "succeeded"),
    ]
    assert "草稿" in calls[-1][1]["label"]
    assert "Taxi" not in json.dumps(events[:-1])
    assert events_of(user.http.post("/orchestrator/run", json=body, headers=headers)) == events


def test_a_call_is_told_while_it_is_still_at_work(stack):
    told = []

    def on_progress(progress):
        told.append("route" if isinstance(progress, RouteProgress) else progress.status)
        if told[-1] == "running":
            told.append(progress.label)
            till.is_open.set()

    with Till() as till:
        till.register(stack)
        stack.admin.http.patch(f"/capabilities/{till.pay}", json={"level": "read"})
        till.is_open.clear()
        run = run_steps(stack.admin, step(till.pay), on_progress=on_progress)
    stack.admin.http.delete(f"/capabilities/{till.name}")

    assert told == ["route", "running", "Pays", "succeeded"]
    assert run.result.answer == "Paid."


def test_a_refusal_before_the_run_is_a_problem_document(stack):
    response = stack.admin.http.post("/orchestrator/run", json={"message": ""}, headers=EVENTS)

    assert (response.status_code, response.json()["code"]) == (422, "invalid_request")


def test_a_stream_that_breaks_gives_the_client_no_run():
    def broken():
        yield b': keep-alive\n\nevent: run\ndata: {"run_id":'
        raise httpx.ReadError("reset")

    assert follow(httpx.Response(200, content=broken()), print) is None
