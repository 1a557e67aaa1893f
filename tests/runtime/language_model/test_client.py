import json
import subprocess
import sys
from threading import Event

import pytest

from counterfoil_runtime.language_model import ModelFailed, ToolSpec, UserMessage
from counterfoil_runtime.language_model.providers import PROVIDERS
from tests.support.loopback import JsonServer
from tests.support.scripted_model import calls, language_model, says

HELLO = [UserMessage("hello")]


def reply(message, finish_reason="stop"):
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "default"}
    return head | {"choices": [choice], "usage": usage}


def error(status, message, **headers):
    return status, headers, json.dumps({"error": {"message": message}}).encode()


def answering(*answers):
    """A server that gives these answers in turn, and then repeats the last."""
    left = list(answers)
    return JsonServer(lambda *_: left.pop(0) if len(left) > 1 else left[0])


async def complete(server, settings=None, **options):
    with server:
        async with language_model(**{"LLM_URL": server.url} | (settings or {})) as model:
            return await model.complete(HELLO, **options)


async def failure_of(server, settings=None, **options):
    with pytest.raises(ModelFailed) as raised:
        await complete(server, settings, **options)
    return raised.value


async def test_text_tool_requests_and_tokens_come_back():
    said = await complete(answering(reply(says("hi\0"))))
    called = await complete(answering(reply(calls("add", a=1))))
    assert (said.text, said.tokens) == ("hi", 100)
    assert [(r.name, r.arguments) for r in called.tool_requests] == [("add", '{"a": 1}')]


@pytest.mark.parametrize("text", ["<think>Hm.</think>\n\nhi", "Hm.\n</think>\nhi"])
async def test_thinking_is_no_part_of_the_text(text):
    assert (await complete(answering(reply(says(text))))).text == "hi"


async def test_json_in_a_code_fence_is_unwrapped():
    server = answering(reply(says('```json\n{"a": 1}\n```')))
    assert json.loads((await complete(server, schema={"type": "object"})).text) == {"a": 1}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(says("The total is 1"), "length"), "cut off"),
        (reply(calls("add", a=1), "length"), "cut off"),
        (reply(says("The total"), "content_filter"), "filtered"),
        (reply(says(None) | {"refusal": "No."}), "refused"),
        (reply(says(" \n")), "empty"),
        (reply(says("<think>The total may be 1")), "empty"),
    ],
)
async def test_a_reply_that_is_not_whole_is_a_failure_that_still_cost_tokens(answer, cause):
    failure = await failure_of(answering(answer))
    assert (cause in failure.detail, failure.tokens) == (True, 100)


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "abort"])
async def test_a_reply_that_the_server_gave_up_on_is_cut_off(reason):
    assert "cut off" in (await failure_of(answering(reply(says("The total"), reason)))).detail


@pytest.mark.parametrize("reason", [None, "", "eos", "STOP"])
async def test_other_words_for_a_whole_reply_are_accepted(reason):
    assert (await complete(answering(reply(says("hi"), reason)))).text == "hi"


async def test_a_stream_that_ends_early_is_a_failure():
    delta = {"index": 0, "delta": says("The total is 1")}
    chunk = reply(None) | {"object": "chat.completion.chunk", "choices": [delta]}
    stream = 200, {"Content-Type": "text/event-stream"}, f"data: {json.dumps(chunk)}\n\n".encode()
    failure = await failure_of(answering(stream), {"LLM_PROVIDER": "alibaba"})
    assert "finish_reason" in failure.detail


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {}, b"<html>Sign in</html>"), "Sign in"),
        ({"error": {"message": "No credit is left"}}, "No credit is left"),
        ((404, {}, b""), "HTTP 404."),
        ((400, {}, b'[{"error": {"message": "Bad\\nmodel"}}]'), "HTTP 400: Bad model"),
        (reply(None) | {"choices": []}, "failed"),
        (reply(says("A guest's name") | {"tool_calls": [{}]}), "not in the form"),
    ],
)
async def test_a_failure_quotes_the_server_and_is_logged(answer, cause, caplog):
    assert cause in (await failure_of(answering(answer))).detail
    assert cause in caplog.text


async def test_a_failure_is_short_and_holds_no_credentials(caplog):
    said = "Bad key hunter2-key, or sk-ab***yz, at https://me:p%40ssword@host with p@ssword. "
    server = answering(error(401, said * 100))
    url = server.url.replace("//", "//me:p%40ssword@")
    detail = (await failure_of(server, {"LLM_URL": url, "LLM_API_KEY": "hunter2-key"})).detail
    assert "HTTP 401: Bad key ***, or ***, at https://host with ***." in detail
    assert len(detail) < 600
    assert not any(secret in detail + caplog.text for secret in ("hunter2", "ssword", "sk-ab"))


async def test_a_recorded_reply_holds_no_credentials():
    server = answering(reply(says("hi")))
    completion = await complete(server, {"LLM_URL": server.url.replace("//", "//me:hunter2@")})
    assert server.headers[0]["Authorization"].startswith("Basic ")
    assert "hunter2" not in completion.model_dump_json()


async def test_a_busy_server_is_tried_three_times_and_a_refusal_once():
    soon = {"Retry-After": "0"}
    recovers = answering(error(429, "Slow", **soon), error(503, "Down", **soon), reply(says("hi")))
    assert (await complete(recovers)).text == "hi"

    for server, tries in (answering(error(500, "No", **soon)), 3), (answering(error(400, "No")), 1):
        await failure_of(server)
        assert len(server.bodies) == tries


async def test_a_wait_that_would_pass_the_deadline_fails_with_what_the_provider_said():
    server = answering(error(429, "Try tomorrow", **{"Retry-After": "86400"}))
    assert "HTTP 429: Try tomorrow" in (await failure_of(server)).detail


async def test_a_silent_server_and_a_stopped_one_are_failures():
    released = Event()
    silent = JsonServer(lambda *_: released.wait())
    assert "did not answer in 0.2 s" in (await failure_of(silent, seconds=0.2)).detail
    released.set()
    assert "out of reach" in (await failure_of(answering(), {"LLM_URL": silent.url})).detail


async def test_a_bound_too_large_for_a_grammar_is_left_out_of_a_schema():
    fields = {"code": {"maxLength": 20_000}, "maxLength": {"type": "string", "maxLength": 80}}
    tool = ToolSpec("run", "Runs code.", {"type": "object", "properties": fields})
    await complete(server := answering(reply(says("hi"))), tools=[tool])
    [sent] = server.bodies[0]["tools"]
    assert sent["function"]["parameters"]["properties"] == fields | {"code": {}}


async def test_extra_fields_go_with_every_request():
    server = answering(reply(says("hi")))
    await complete(server, {"LLM_EXTRA_BODY": {"enable_thinking": False}})
    assert server.bodies[0]["enable_thinking"] is False


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_nothing_in_other_programs_variables_is_sent(provider, monkeypatch):
    for name in (provider.upper(), "OPENAI", "DASHSCOPE", "AZURE_OPENAI"):
        monkeypatch.setenv(f"{name}_API_KEY", "foreign")
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer foreign\nX-Key: foreign")

    server = answering(error(401, "No key"))
    failure = await failure_of(server, {"LLM_PROVIDER": provider, "LLM_MODEL": "qwen/qwen3-8b"})
    assert "No key" in failure.detail
    assert "foreign" not in str(server.headers[0])


async def test_a_name_that_the_library_refuses_fails_the_call_and_not_the_start():
    failure = await failure_of(answering(), {"LLM_PROVIDER": "openrouter", "LLM_MODEL": "qwen3"})
    assert "must be prefixed" in failure.detail


def test_without_a_model_the_library_is_not_imported():
    program = (
        "import sys; from counterfoil_runtime.language_model import LanguageModel;"
        "assert not LanguageModel.if_set(); assert not {'pydantic_ai', 'openai'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", program], env={}, check=True)
