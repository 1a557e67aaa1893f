"""Has the language model call a tool and read its result, if a model is set."""

import asyncio
from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_settings import SettingsError

from counterfoil.doctor.check_result import CheckResult, ok, warning
from counterfoil_runtime.language_model import (
    LanguageModel,
    ModelFailed,
    ToolResult,
    ToolSpec,
    UserMessage,
)

_QUESTION = UserMessage("Use the tool to find out how many rooms are free on floor 3.")
_TOOL = ToolSpec(
    "count_free_rooms",
    "Count the free rooms on a floor.",
    {"type": "object", "properties": {"floor": {"type": "integer"}}, "required": ["floor"]},
)
_RESULT = '{"free_rooms": 17}'


def examine() -> Iterator[CheckResult]:
    try:
        model = LanguageModel.if_set()
    except (ValidationError, SettingsError):
        return  # the check of the settings has reported it
    if model:
        yield asyncio.run(_check(model))


async def _check(model: LanguageModel) -> CheckResult:
    name = f"{model.settings.llm_model} ({model.settings.provider.name})"
    try:
        asked = await model.complete([_QUESTION], tools=[_TOOL])
        if not any(request.name == _TOOL.name for request in asked.tool_requests):
            return warning(
                "model",
                f"{name} did not call the tool that it was given. The model, its server and its "
                f"chat template must all support tools. It said: {_excerpt(asked.text)}",
            )
        results = [ToolResult(request, _RESULT) for request in asked.tool_requests]
        answer = await model.complete([_QUESTION, asked, *results], tools=[_TOOL])
    except ModelFailed as failure:
        return warning("model", f"{name} gave no answer. {failure.detail}")
    finally:
        await model.close()
    if answer.tool_requests:
        return warning("model", f"{name} called the tool again, instead of using its result.")
    return ok("model", f"{name} called a tool, took its result, and said: {_excerpt(answer.text)}")


def _excerpt(text: str) -> str:
    return repr(text[:200])
