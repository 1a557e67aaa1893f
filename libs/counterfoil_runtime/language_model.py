"""The optional language model. Its output is untrusted, and every caller has a fallback."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

from opentelemetry.trace import SpanKind
from pydantic import PositiveFloat, PositiveInt, SecretStr

from counterfoil_runtime.http_client import HttpPolicy, http_client
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.settings import Settings
from counterfoil_runtime.telemetry import span

Json = Mapping[str, Any]


class ModelSettings(Settings):
    llm_url: str | None = None
    """The base URL of an OpenAI-compatible endpoint. Without it, no model is used."""
    llm_model: str = "default"
    llm_api_key: SecretStr = SecretStr("none")
    llm_timeout_seconds: PositiveFloat = 20
    llm_max_output_tokens: PositiveInt = 4096


class ModelFailed(Exception):
    """No usable answer came in time. The caller goes on without one, and says it is degraded."""


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    arguments: str
    """Meant to be JSON, but not validated."""


@dataclass(frozen=True)
class Completion:
    text: str
    tool_requests: tuple[ToolRequest, ...]
    tokens: int


class LanguageModel:
    def __init__(self, settings: ModelSettings) -> None:
        import openai  # takes a second, so only an installation with a model imports it

        self.settings = settings
        policy = HttpPolicy(
            seconds=settings.llm_timeout_seconds,
            max_bytes=16 * 2**20,
            allow_special_addresses=True,  # an operator sets the URL
            follow_redirects=True,
            use_proxy=True,
        )
        self._client = openai.AsyncOpenAI(
            base_url=settings.llm_url,
            api_key=settings.llm_api_key.get_secret_value(),
            max_retries=0,
            http_client=http_client(policy),
        )

    @classmethod
    def if_set(cls) -> Self | None:
        settings = ModelSettings()
        return cls(settings) if settings.llm_url else None

    async def complete(
        self, messages: Sequence[Json], *, tools: Sequence[Json] = (), schema: Json | None = None
    ) -> Completion:
        """`messages` and `tools` are in the chat protocol's form; the text follows `schema`."""
        outside_transaction("A language model")
        model = self.settings.llm_model
        options: dict[str, Any] = {"tools": tools} if tools else {}
        if schema:
            answer = {"name": "answer", "schema": schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": answer}
        names = {"gen_ai.operation.name": "chat", "gen_ai.request.model": model}
        with span(f"chat {model}", SpanKind.CLIENT, attributes=names):
            try:
                async with asyncio.timeout(self.settings.llm_timeout_seconds):
                    reply = await self._client.chat.completions.create(
                        model=model,
                        messages=cast(Any, messages),
                        max_tokens=self.settings.llm_max_output_tokens,
                        **options,
                    )
                return _completion(reply)
            except Exception as error:  # the library does not check the shape of a reply
                raise ModelFailed(type(error).__name__) from None

    async def close(self) -> None:
        await self._client.close()


def _completion(reply: Any) -> Completion:
    message = reply.choices[0].message
    requests = tuple(
        ToolRequest(str(call.id), str(call.function.name), str(call.function.arguments))
        for call in message.tool_calls or ()
    )
    tokens = int(reply.usage.total_tokens or 0) if reply.usage else 0
    return Completion(str(message.content or ""), requests, tokens)
