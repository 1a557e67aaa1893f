"""The client against each provider's stand-in."""

import json

import httpx2
import pytest

from counterfoil_runtime.language_model import (
    Completion,
    Instructions,
    ModelFailed,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from supervisor_router.definition import Definition
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.prompt import ask_model
from tests.support.providers import STAND_INS, DeepSeek, Ollama, OpenAI, Qwen
from tests.support.providers.stand_in import KEY
from tests.support.routing import CARDS
from tests.support.scripted_model import calls, language_model, says

PARAMETERS = {"type": "object", "properties": {"room": {"type": "string"}, "floor": {}}}
TOOLS = [ToolSpec("room_rate", "A room's rate.", PARAMETERS)]
OPENING = [
    Instructions("Answer with tools."),
    UserMessage("Hello"),
    Completion(text="Hello. What do you need?"),
    UserMessage("What does room 12 cost?"),
]
each_provider = pytest.mark.parametrize("stand_in", STAND_INS)


def looks_up_the_rate(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        return says(f"It costs {last['content']}.")
    return calls("room_rate", room="12号")


async def two_turns(model):
    first = await model.complete(OPENING, tools=TOOLS)
    recorded = Completion.model_validate_json(first.model_dump_json())
    results = [ToolResult(request, "80") for request in recorded.tool_requests]
    return first, await model.complete([*OPENING, recorded, *results], tools=TOOLS)


@each_provider
async def test_a_tool_loop_goes_on_from_a_recorded_reply(stand_in):
    with stand_in(looks_up_the_rate) as server:
        async with language_model(**server.settings) as model:
            first, second = await two_turns(model)

    [request] = first.tool_requests
    assert (request.name, json.loads(request.arguments)) == ("room_rate", {"room": "12号"})
    assert (first.text, second.text, second.tokens) == ("", "It costs 80.", 100)
    assert server.thoughts[request.id] in json.dumps(server.requests[-1])
    limit = "max_output_tokens" if stand_in is OpenAI else "max_tokens"
    assert [asked[limit] for asked in server.requests] == [4096, 4096]


@each_provider
async def test_a_routing_call_shows_the_choices_and_reads_the_answer(stand_in):
    answer = says(json.dumps({"reason": "It is about trains.", "agent": "rail_agent"}))
    with stand_in(lambda _: answer) as server:
        async with language_model(**server.settings) as model:
            request = RoutingRequest.of("A ticket, please")
            chosen = await ask_model(model, Definition(agents=CARDS), request, seconds=50)

    assert chosen.agent == "rail_agent"
    assert "enum" in json.dumps(server.requests)


@each_provider
async def test_a_reply_with_broken_arguments_can_be_sent_back(stand_in):
    broken = calls("room_rate")
    broken["tool_calls"][0]["function"]["arguments"] = '{"room": '
    replies = iter([broken, says("Sorry.")])
    with stand_in(lambda _: next(replies)) as server:
        async with language_model(**server.settings) as model:
            first, second = await two_turns(model)

    assert (first.tool_requests[0].arguments, second.text) == ('{"room": ', "Sorry.")


@pytest.mark.parametrize(
    ("stand_in", "cause"),
    [(OpenAI, "max_completion_tokens"), (DeepSeek, "reasoning_content"), (Qwen, "non-streaming")],
)
async def test_a_client_that_does_not_know_the_provider_is_rejected(stand_in, cause):
    with stand_in(looks_up_the_rate) as server:
        async with language_model(**server.settings | {"LLM_PROVIDER": None}) as model:
            with pytest.raises(ModelFailed, match=f"HTTP 400: .*{cause}"):
                await two_turns(model)


async def test_ollama_needs_only_its_url():
    with Ollama(looks_up_the_rate) as server:
        async with language_model(**server.settings | {"LLM_PROVIDER": None}) as model:
            _, second = await two_turns(model)
    assert (second.text, server.requests[-1]["max_tokens"]) == ("It costs 80.", 4096)


@pytest.mark.parametrize("stand_in", [OpenAI, DeepSeek])
async def test_a_call_that_comes_back_without_its_reasoning_is_rejected(stand_in):
    with stand_in(looks_up_the_rate) as server:
        async with language_model(**server.settings) as model:
            [request] = (await model.complete(OPENING, tools=TOOLS)).tool_requests
            bare = [Completion(tool_requests=(request,)), ToolResult(request, "80")]
            with pytest.raises(ModelFailed, match="reasoning"):
                await model.complete([*OPENING, *bare], tools=TOOLS)


async def test_openai_is_asked_to_store_nothing():
    with OpenAI(looks_up_the_rate) as server:
        async with language_model(**server.settings) as model:
            await two_turns(model)
    assert [asked["store"] for asked in server.requests] == [False, False]


SCHEMA = {"type": "json_schema", "json_schema": {"schema": PARAMETERS, "strict": True}}
BROKEN_CALL = {"id": "1", "function": {"name": "room_rate", "arguments": "{"}}


@pytest.mark.parametrize(
    ("stand_in", "fields", "cause"),
    [
        (OpenAI, {"response_format": SCHEMA}, "additionalProperties"),
        (DeepSeek, {"response_format": SCHEMA}, "response_format"),
        (Qwen, {"response_format": {"type": "json_object"}, "stream": True}, "json"),
        (Ollama, {"messages": [{"role": "assistant", "tool_calls": [BROKEN_CALL]}]}, "arguments"),
    ],
)
def test_a_naive_request_is_rejected(stand_in, fields, cause):
    with stand_in(lambda _: says("Hello")) as server:
        response = httpx2.post(
            f"{server.settings['LLM_URL']}/chat/completions",
            json={"model": server.model, "messages": [{"role": "user", "content": "Hi"}]} | fields,
            headers={"Authorization": f"Bearer {KEY}"},
        )
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
