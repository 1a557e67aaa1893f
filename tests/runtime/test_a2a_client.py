"""The A2A client, against scripted agents on loopback."""

from contextlib import aclosing, nullcontext

import pytest

from counterfoil_runtime.a2a_cards import CardProtected, read_card
from counterfoil_runtime.a2a_client import A2aAgent, send_message
from counterfoil_runtime.a2a_errors import A2aFailed
from counterfoil_runtime.a2a_messages import A2aMessage, A2aReply
from counterfoil_runtime.file_parts import LinkPart
from counterfoil_runtime.http_client import BadResponse, HttpPolicy
from tests.support.loopback import JsonServer

WELL_KNOWN = "/.well-known/agent-card.json"
HELLO = {"messageId": "2", "role": "ROLE_AGENT", "parts": [{"text": "Hello"}]}


def policy(**changes):
    return HttpPolicy(**{"seconds": 30, "max_bytes": 10_000, "hosts_setting": "HOSTS"} | changes)


def card(url, binding="JSONRPC"):
    interface = {"url": url, "protocolBinding": binding, "protocolVersion": "1.0"}
    return {"name": "desk", "supportedInterfaces": [interface]}


def task(state, **more):
    return {"id": "task", "contextId": "context", "status": {"state": f"TASK_STATE_{state}"}} | more


def agent(*answers, address="127.0.0.1", binding="JSONRPC"):
    """Gives these answers in turn, and then repeats the last."""

    def script(_, body):
        if body is None:
            return card(server.url, binding)
        return answers[min(len(server.bodies), len(answers)) - 1]

    server = JsonServer(script, address)
    return server


async def send(url, **changes):
    return await send_message(url, A2aMessage("1", "Hi"), policy(**changes))


@pytest.mark.parametrize(
    ("path", "location"),
    [
        ("", WELL_KNOWN),
        ("/desk/", f"/desk{WELL_KNOWN}"),
        ("/desk", WELL_KNOWN),
        ("/cards/desk.json?v=1", "/cards/desk.json?v=1"),
        ("/cards/desk", "/cards/desk"),
        ("/card?agent=desk#top", "/card?agent=desk"),
        ("/前台", f"/%E5%89%8D%E5%8F%B0{WELL_KNOWN}"),
        ("", "/"),
        ("/.well-known/desk", "/.well-known/desk"),
    ],
)
async def test_a_card_is_at_its_url_or_below_it_or_at_the_root(path, location):
    with JsonServer(lambda at, _: card(site.url) if at == location else (404, {}, b"")) as site:
        assert (await read_card(site.url + path, policy())).name == "desk"


async def test_an_agent_that_is_down_is_not_mistaken_for_the_one_at_the_root():
    with (
        JsonServer(lambda at, _: card(site.url) if at == WELL_KNOWN else (503, {}, b"")) as site,
        pytest.raises(BadResponse, match="503"),
    ):
        await read_card(f"{site.url}/desk", policy())


@pytest.mark.parametrize("answer", [{}, [], {"skills": 3}, (200, {}, b"<html>")])
async def test_what_is_no_card_is_refused(answer):
    with JsonServer(lambda *_: answer) as site, pytest.raises(BadResponse, match="not an A2A card"):
        await read_card(site.url, policy())


async def test_a_card_may_name_another_host_only_if_that_is_listed():
    with (
        agent({"result": {"message": HELLO}}, address="127.0.0.2") as other,
        JsonServer(lambda *_: card(other.url)) as site,
    ):
        for hosts in (None, ["127.0.0.1"]):
            with pytest.raises(A2aFailed, match=r"127\.0\.0\.2 is not allowed.*HOSTS") as raised:
                await send(site.url, hosts=hosts)
            assert (raised.value.delivered, other.headers) == (False, [])
        assert (await send(site.url, hosts=["127.0.0.0/24"])).text == "Hello"


async def test_a_secret_goes_to_no_other_host_even_if_that_is_listed():
    with (
        agent({"result": {"message": HELLO}}, address="127.0.0.2") as other,
        JsonServer(lambda *_: card(other.url)) as naming,
        JsonServer(lambda *_: (307, {"Location": other.url + WELL_KNOWN}, b"")) as redirecting,
    ):
        for site, cause in ((naming, "secret goes only to"), (redirecting, "redirects")):
            listed = policy(hosts=["127.0.0.0/24"], follow_redirects=True)
            async with aclosing(A2aAgent(site.url, listed, secrets={"X-Key": "k"})) as desk:
                with pytest.raises(A2aFailed, match=cause):
                    await desk.send(A2aMessage("1", "Hi"))
        assert other.headers == []


async def test_a_protected_card_is_told_from_a_missing_one():
    with JsonServer(lambda *_: (401, {}, b"")) as site, pytest.raises(CardProtected):
        await read_card(site.url, policy())


@pytest.mark.parametrize(
    ("given", "interface", "is_its_own"),
    [
        ("/desk", "/desk", True),
        ("/desk/", "/desk/rpc", True),
        ("/desk", "/rpc", False),
        ("/desk", "/desktop", False),
        ("/desk", "/desk/../rpc", False),
        ("/?agent=desk", "/?agent=spa", False),
    ],
)
async def test_a_protected_agent_is_not_mistaken_for_one_at_the_root(given, interface, is_its_own):
    def script(at, _):
        return card(site.url + interface) if at == WELL_KNOWN else (403, {}, b"")

    with JsonServer(script) as site, nullcontext() if is_its_own else pytest.raises(CardProtected):
        assert (await read_card(site.url + given, policy())).name == "desk"


async def test_a_link_to_another_server_is_not_fetched():
    with agent({"result": {"message": HELLO}}) as server, JsonServer(lambda *_: {}) as other:
        async with aclosing(A2aAgent(server.url, policy())) as desk:
            await desk.send(A2aMessage("1", "Hi"))
            link = LinkPart("a.json", other.url)
            assert (await desk.downloaded(link), other.headers) == (link, [])


async def test_polling_outlasts_an_outage_and_the_question_that_was_answered():
    asking = task("INPUT_REQUIRED")
    later = [(503, {}, b""), {"result": asking}, {"result": task("COMPLETED")}]
    with agent({"result": {"task": asking}}, *later) as server:
        async with aclosing(A2aAgent(server.url, policy())) as desk:
            asked = await desk.send(A2aMessage("1", "Hi"))
            assert (await desk.wait("task", 60, asked.question)).state == "succeeded"


async def test_a_task_that_outlasts_the_wait_is_still_working():
    with agent({"result": task("WORKING")}) as server:
        async with aclosing(A2aAgent(server.url, policy())) as desk:
            assert (await desk.wait("task", 0)).state == "working"


async def test_localhost_and_its_address_are_one_host():
    with agent({"result": {"message": HELLO}}) as server:
        assert (await send(f"http://localhost:{server.server_port}")).text == "Hello"


async def test_an_agent_may_speak_http_json():
    with agent({"message": HELLO}, binding="HTTP+JSON") as server:
        assert (await send(server.url)).text == "Hello"


async def test_a_working_task_is_polled_until_it_ends():
    done = task("COMPLETED", artifacts=[{"artifactId": "a", "parts": [{"text": "Done"}]}])
    with agent({"result": {"task": task("WORKING")}}, {"result": done}) as server:
        assert await send(server.url) == A2aReply("Done", "context", None, "succeeded")


async def test_a_task_that_never_ends_meets_the_deadline():
    with (
        agent({"result": {"task": task("WORKING")}}, {"result": task("WORKING")}) as server,
        pytest.raises(A2aFailed, match="did not answer in 1 s"),
    ):
        await send(server.url, seconds=1)


def error(code):
    return {"error": {"code": code, "message": "secret"}}


@pytest.mark.parametrize(
    ("answers", "cause", "delivered"),
    [
        ([error(-32602)], "error -32602", False),
        ([error(-32603)], "error -32603", True),
        ([{"result": {"task": task("WORKING")}}, error(-32001)], "error -32001", True),
        ([(500, {}, b"secret")], "HTTP 500", True),
        ([(401, {}, b"secret")], "HTTP 401", False),
        ([(307, {"Location": "/secret"}, b"")], "redirects", True),
        ([{"result": "secret" * 2000}], "longer than", True),
        ([["secret"]], "A2A protocol", True),
    ],
)
async def test_a_failure_says_whether_the_agent_may_have_acted(answers, cause, delivered):
    with agent(*answers) as server, pytest.raises(A2aFailed, match=cause) as raised:
        await send(server.url)
    assert raised.value.delivered == delivered
    assert "secret" not in raised.value.detail
