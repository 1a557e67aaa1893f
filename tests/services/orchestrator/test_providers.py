"""The whole product against each provider's stand-in, with its real prompts and tools."""

import json

import pytest

from counterfoil_contracts.services import ROUTER
from counterfoil_runtime.language_model import ToolSpec, UserMessage
from tests.support.providers import STAND_INS
from tests.support.scripted_model import calls, language_model, says

pytestmark = [pytest.mark.long, pytest.mark.parametrize("stand_in", STAND_INS)]

ANSWER = "On 5 March it was 239.17 CNY."


def routes_and_answers(request):
    if not request.get("tools"):
        return says(json.dumps({"reason": "It asks for a hotel's figure.", "agent": "hotel"}))
    if request["messages"][-1]["role"] == "tool":
        return says(ANSWER)
    return calls("get_hotel_figures", first="2026-03-05", last="2026-03-05")


def test_a_conversation_is_routed_and_answered_with_tools(stack, inn, stand_in):
    with (
        stand_in(routes_and_answers) as server,
        stack.restarted_with(
            (ROUTER, "orchestrator"), ROUTER_MODEL_DECIDES="all", **server.settings
        ),
    ):
        first = inn.ask("What was the ARR on 5 March 2026?")
        second = inn.ask("What was the hotel's ARR yesterday?", after=first)

    assert server.rejections == []
    for run in (first, second):
        assert (run.result.model_words, run.result.degraded) == (ANSWER, False)
        assert run.route_reason == "It asks for a hotel's figure."
    assert max(len(json.dumps(asked.get("tools"))) for asked in server.requests) < 8000


async def test_the_schema_of_every_tool_is_accepted(stack, stand_in):
    offered = stack.admin.client.capabilities.tools()
    tools = [ToolSpec(tool.name, tool.description, tool.input_schema) for tool in offered]
    with stand_in(lambda _: says("Hello")) as server:
        async with language_model(**server.settings) as model:
            await model.complete([UserMessage("Hello")], tools=tools)

    assert len(server.requests[0]["tools"]) == len(tools) > 10
