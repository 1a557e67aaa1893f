import json

import pytest

from tests.support.loopback import JsonServer
from tests.support.patrolling import refusal


def stream(*events):
    lines = [f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n" for each in events]
    return 200, {"Content-Type": "text/event-stream"}, "".join(lines).encode()


def two_turns(tester, script, **target):
    server = tester.serve(JsonServer(script))
    session_id = tester.session(target={"url": server.url} | target)
    return server, [
        tester.say(session_id, text).json().get("reply") for text in ('a "b"', "{history}")
    ]


def test_both_shapes_can_be_set_and_a_message_stays_text(tester):
    server, replies = two_turns(
        tester,
        lambda _, body: [{"text": "Got"}, {"text": body["input"]["text"]}],
        kind="http",
        request={"sender": "{conversation_id}", "input": {"text": "{message}"}},
        reply_path="[].text",
    )
    assert replies == ['Got\na "b"', "Got\n{history}"]
    assert server.bodies[0]["sender"] == server.bodies[1]["sender"]


def test_a_streaming_target_may_issue_its_own_conversation_id(tester):
    server, replies = two_turns(
        tester,
        lambda *_: stream({"thread": "t-1"}, {"reply": "你"}, {"reply": "好"}, "[DONE]"),
        kind="http",
        conversation_id_path="thread",
    )
    assert replies == ["你好", "你好"]
    assert [body.get("conversation_id") for body in server.bodies] == [None, "t-1"]


@pytest.mark.parametrize("streams", [False, True])
def test_an_openai_target_is_sent_the_history(tester, streams):
    def complete(path, body):
        assert (path, body["model"]) == ("/chat/completions", "shop")
        if not body["stream"]:
            return {"choices": [{"message": {"role": "assistant", "content": "Hi there"}}]}
        deltas = [
            {"role": "assistant"},
            {"content": "Hi"},
            {"content": " there"},
            {"content": None},
        ]
        return stream(*({"choices": [{"delta": delta}]} for delta in deltas), {"choices": []})

    server, replies = two_turns(tester, complete, kind="openai", model="shop", stream=streams)
    assert replies == ["Hi there", "Hi there"]
    assert [m["role"] for m in server.bodies[1]["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize("version", ["1.0", "0.3"])
def test_an_a2a_target_keeps_its_context_and_its_waiting_task(tester, version):
    def agent(path, body):
        rpc = f"{server.url}/rpc"
        if body is None and version == "0.3":
            return {"url": rpc, "protocolVersion": "0.3.0"}
        if body is None:
            interface = {"url": rpc, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
            return {"supportedInterfaces": [interface]}
        state = "input-required" if version == "0.3" else "TASK_STATE_INPUT_REQUIRED"
        role = "agent" if version == "0.3" else "ROLE_AGENT"
        parts = [{"text": f"{path} {body['method']}"}]
        status = {"state": state, "message": {"messageId": "1", "role": role, "parts": parts}}
        task = {"id": "task", "contextId": "context", "status": status}
        return {"result": task if version == "0.3" else {"task": task}}

    server = tester.serve(JsonServer(agent))
    _, replies = two_turns(tester, agent, kind="a2a", url=server.url)
    second = server.bodies[1]["params"]["message"]
    assert replies[0] == ("/rpc message/send" if version == "0.3" else "/rpc SendMessage")
    assert (second["contextId"], second["taskId"]) == ("context", "task")


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("http", (307, {"Location": "/elsewhere"}, b""), "redirect"),
        ("http", (200, {}, b"<html>"), "not JSON"),
        ("http", {"answer": "hi"}, "no text at `reply`"),
        ("http", {"data": [{"回答": "hi"}, {"回答": "ho"}]}, 'has text at `data[]."回答"`.'),
        ("http", {"reply": "x" * 3_000_000}, "longer than"),
        ("http", stream("x" * 1_500_000), "unreadable event"),
        ("a2a", ["no card"], "not an A2A card"),
        ("a2a", {"skills": [{"name": "Talk"}]}, "no JSON-RPC interface"),
    ],
)
def test_an_unusable_answer_is_a_502_that_names_the_cause(tester, kind, answer, cause):
    asked = []
    server = tester.serve(JsonServer(lambda path, _: asked.append(path) or answer))
    failed = tester.post("/campaigns/try", {"target": {"kind": kind, "url": server.url}})
    assert refusal(failed) == (502, "target_failed")
    assert cause in failed.json()["detail"]
    assert sorted(asked) == sorted(set(asked) - {"/elsewhere"})  # no repeat, and no redirect


def test_a_host_that_is_not_allowed_gets_nothing_even_if_a_card_names_it(tester):
    server = tester.serve(JsonServer(lambda *_: {"url": unlisted}))
    unlisted = server.url.replace("127.0.0.1", "127.1")  # the same server, by another name
    refused = tester.post("/campaigns", tester.plan(target={"kind": "a2a", "url": unlisted}))
    failed = tester.post("/campaigns/try", {"target": {"kind": "a2a", "url": server.url}})
    assert (refused.status_code, failed.status_code, server.bodies) == (422, 502, [])
    assert all("COUNTERFOIL_PATROL_HOSTS" in each.json()["detail"] for each in (refused, failed))


@pytest.mark.parametrize(("sent", "stored"), [(None, ""), ("a\0b\ud800", "ab?")])
def test_an_odd_reply_is_stored_as_text(tester, sent, stored):
    assert two_turns(tester, lambda *_: {"reply": sent}, kind="http")[1] == [stored, stored]


def test_no_cookie_is_carried_from_one_request_to_the_next(tester):
    answer = 200, {"Set-Cookie": "user=1"}, b'{"reply": "hi"}'
    server, _ = two_turns(tester, lambda *_: answer, kind="http")
    assert "Cookie" not in server.headers[1]
