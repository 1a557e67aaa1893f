"""Translates between our messages and the library's."""

import re
from dataclasses import replace

from pydantic import TypeAdapter
from pydantic_ai import messages as ai
from pydantic_ai.tools import ToolDefinition

from counterfoil_runtime.language_model.messages import (
    Completion,
    Instructions,
    ToolRequest,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from counterfoil_runtime.language_model.schemas import portable

_RESPONSE = TypeAdapter(ai.ModelResponse)
# Some chat templates open the thinking in the prompt, so that the reply holds only its end tag.
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


def tool_definition(tool: ToolSpec) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name,
        description=tool.description,
        parameters_json_schema=portable(dict(tool.parameters)),
        strict=False,  # strict mode has no optional arguments, and not every server has it
    )


def request_part(message: Instructions | UserMessage | ToolResult) -> ai.ModelRequestPart:
    match message:
        case Instructions(text):
            return ai.SystemPromptPart(text)
        case UserMessage(text):
            return ai.UserPromptPart(text)
        case ToolResult(request, content):
            return ai.ToolReturnPart(request.name, content, request.id)


def response_of(completion: Completion) -> ai.ModelResponse:
    if completion.response:
        return _RESPONSE.validate_json(completion.response)
    calls = [ai.ToolCallPart(r.name, r.arguments, r.id) for r in completion.tool_requests]
    return ai.ModelResponse([ai.TextPart(completion.text), *calls] if completion.text else calls)


def completion_of(response: ai.ModelResponse) -> Completion:
    requests = tuple(
        ToolRequest(
            _storable(call.tool_call_id),
            _storable(call.tool_name),
            _storable(call.args if isinstance(call.args, str) else call.args_as_json_str()),
        )
        for call in response.tool_calls
    )
    return Completion(
        text=_storable(_THINKING.sub("", response.text or "")).strip(),
        tool_requests=requests,
        tokens=response.usage.total_tokens,
        response=_RESPONSE.dump_json(replace(response, provider_url=None)).decode(),
    )


def _storable(text: str) -> str:
    """PostgreSQL can't hold a NUL."""
    return text.replace("\0", "")
