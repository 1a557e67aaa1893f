"""Calls the model within a deadline, with retries, a span and a line in the log if it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Self

from opentelemetry.trace import SpanKind

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import HttpPolicy, http_client
from counterfoil_runtime.language_model.failures import ModelBusy, ModelFailed
from counterfoil_runtime.language_model.messages import (
    Completion,
    JsonSchema,
    ModelMessage,
    ToolSpec,
)
from counterfoil_runtime.language_model.settings import ModelSettings
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.telemetry import span

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # a command shows the failure itself

_POLICY = HttpPolicy(
    seconds=None,
    max_bytes=16 * 2**20,
    allow_special_addresses=True,  # an operator sets the URL
    follow_redirects=True,
    use_proxy=True,
)
_RETRY_DELAYS = (0.25, 1.0)


class LanguageModel:
    def __init__(self, settings: ModelSettings) -> None:
        # Pydantic AI takes seconds to import, so only an installation with a model does.
        from counterfoil_runtime.language_model.adapter import Adapter

        self.settings = settings
        self._http = http_client(_POLICY)
        self._adapter = Adapter(settings, self._http)

    @classmethod
    def if_set(cls) -> Self | None:
        settings = ModelSettings()
        return cls(settings) if settings.url else None

    async def complete(
        self,
        messages: Sequence[ModelMessage],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: JsonSchema | None = None,
        seconds: float | None = None,
    ) -> Completion:
        """Raises `ModelFailed`. `seconds` shortens the timeout.

        With a `schema` the text should be JSON that follows it, which not every provider enforces.
        """
        outside_transaction("A language model")
        model, timeout = self.settings.llm_model, self.settings.llm_timeout_seconds
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": self.settings.provider.name,
            "gen_ai.request.model": model,
        }
        request = partial(self._adapter.request, messages, tools, schema)
        with span(f"chat {model}", SpanKind.CLIENT, attributes=attributes):
            try:
                return await _within(min(seconds or timeout, timeout), request)
            except ModelFailed as failure:
                log.warning("the language model %s failed: %s", model, failure.detail)
                raise

    async def close(self) -> None:
        await self._http.aclose()


async def _within(seconds: float, request: Callable[[], Awaitable[Completion]]) -> Completion:
    """The SDK's own retries would sleep past the deadline, and lose what the provider said."""
    now = asyncio.get_running_loop().time
    deadline = now() + seconds
    try:
        async with asyncio.timeout_at(deadline):
            for usual_delay in _RETRY_DELAYS:
                try:
                    return await request()
                except ModelBusy as busy:
                    delay = usual_delay if busy.retry_after is None else busy.retry_after
                    if now() + delay >= deadline:
                        raise
                await asyncio.sleep(delay)
            return await request()
    except TimeoutError:
        limit = f"{seconds:g}"
        late = Text("The model did not answer in {seconds} s.", seconds=limit)
        raise ModelFailed(late) from None
