import asyncio
import time

import pytest

from counterfoil_runtime.language_model import (
    LanguageModel,
    ModelFailed,
    ModelSettings,
    UserMessage,
)
from tests.support.scripted_model import ScriptedModel, calls, says


async def complete(script, seconds=20):
    with ScriptedModel(script) as server:
        model = LanguageModel(ModelSettings(llm_url=server.url, llm_timeout_seconds=seconds))
        try:
            return await model.complete([UserMessage("hello")])
        finally:
            await model.close()
            await asyncio.sleep(0)


async def test_text_tool_requests_and_tokens_come_back():
    said, called = await complete(lambda _: says("hi")), await complete(lambda _: calls("add", a=1))
    assert (said.text, said.tokens) == ("hi", 100)
    assert [(r.name, r.arguments) for r in called.tool_requests] == [("add", '{"a": 1}')]


@pytest.mark.parametrize("script", [lambda _: 500, lambda _: 200, lambda _: time.sleep(1) or 500])
async def test_an_error_an_empty_reply_and_a_slow_one_are_all_a_failed_model(script):
    with pytest.raises(ModelFailed):
        await complete(script, seconds=0.5)
