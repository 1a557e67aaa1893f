"""Puts one task to the model, with the assistant's own instructions and the pretend tools."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import JsonValue
from pydantic_core import from_json

from counterfoil_contracts.i18n import Language, Text
from counterfoil_runtime.language_model import (
    LanguageModel,
    ModelFailed,
    ModelMessage,
    ToolRequest,
    ToolResult,
    UserMessage,
)
from orchestrator.agents.grounding import Observation
from orchestrator.agents.model import prompt
from orchestrator.model_check.tasks import TaskSet

_MAX_TURNS = 5


@dataclass
class Attempt:
    message: str
    calls: list[Observation] = field(default_factory=list)
    words: str | None = None
    """None if the model failed, or never stopped calling tools."""
    failure: Text | None = None
    tokens: int = 0


async def attempt(
    model: LanguageModel, tasks: TaskSet, message: str, language: Language
) -> Attempt:
    made = Attempt(message)
    tools = [tool.spec(name) for name, tool in tasks.tools.items()]
    messages: list[ModelMessage] = [
        prompt.instructions(tasks.today, language),
        UserMessage(message),
    ]
    for _ in range(_MAX_TURNS):
        try:
            reply = await model.complete(messages, tools=tools)
        except ModelFailed as failure:
            made.failure = failure.detail
            made.tokens += failure.tokens
            break
        made.tokens += reply.tokens
        if not reply.tool_requests:
            made.words = reply.text
            break
        messages.append(reply)
        for request in reply.tool_requests:
            call, result = _pretend(tasks, request)
            made.calls.append(call)
            messages.append(ToolResult(request, prompt.as_data(result)))
    return made


def _pretend(tasks: TaskSet, request: ToolRequest) -> tuple[Observation, JsonValue]:
    """The call as the check of claims sees it, and what the model is told."""
    name, arguments = request.name, request.arguments
    with suppress(ValueError):
        arguments = from_json(arguments or "{}", allow_inf_nan=False)
    if not (tool := tasks.tools.get(name)):
        return Observation(name, "", arguments, None, "refused"), {"error": "No such tool exists."}
    answer = tool.answer(arguments)
    if answer.error:
        refused = Observation(name, tool.description, arguments, None, "refused")
        return refused, {"error": answer.error}
    done = Observation(
        name, tool.description, arguments, answer.output, "written" if tool.writes else "read"
    )
    return done, answer.output
