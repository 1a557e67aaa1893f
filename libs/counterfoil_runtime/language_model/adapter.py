"""The only module that imports Pydantic AI. It translates our messages, replies and failures."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import httpx2
from openai import AsyncOpenAI, Omit
from pydantic import TypeAdapter
from pydantic_ai import exceptions
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModelSettings
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.tools import ToolDefinition

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import OutboundError
from counterfoil_runtime.language_model.failures import ModelBusy, ModelFailed, http_error, quote
from counterfoil_runtime.language_model.messages import (
    Completion,
    Instructions,
    JsonSchema,
    ModelMessage,
    ToolRequest,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from counterfoil_runtime.language_model.providers import ANY_SERVER
from counterfoil_runtime.language_model.schemas import portable
from counterfoil_runtime.language_model.settings import ModelSettings

_RESPONSE = TypeAdapter(ai.ModelResponse)
# Servers have words of their own for a reply that ended as it should, and some have none.
_NORMAL_ENDS = {
    "",
    "stop",
    "tool_call",
    "tool_use",
    "eos",
    "eos_token",
    "end_turn",
    "stop_sequence",
}
# Some chat templates open the thinking in the prompt, so that the reply holds only its end tag.
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_CODE_FENCE = re.compile(r"\A```\w*\n|```\Z")


class Adapter:
    def __init__(self, settings: ModelSettings, http: httpx2.AsyncClient) -> None:
        self._settings = settings
        self._http = http
        self._options = OpenAIResponsesModelSettings(max_tokens=settings.llm_max_output_tokens)
        if settings.llm_extra_body:
            self._options["extra_body"] = settings.llm_extra_body
        if settings.provider.name == "openai":
            self._options["openai_store"] = False  # or OpenAI keeps every conversation

    async def request(
        self, messages: Sequence[ModelMessage], tools: Sequence[ToolSpec], schema: JsonSchema | None
    ) -> Completion:
        try:
            response = await self._send(self._history(messages), self._parameters(tools, schema))
            completion = _completion(response)
        except Exception as error:  # a malformed reply can raise anything
            raise self._failure(error) from None
        if fault := self._fault_of(response, completion):
            raise ModelFailed(fault, tokens=completion.tokens)
        if schema:
            return completion.model_copy(update={"text": _CODE_FENCE.sub("", completion.text)})
        return completion

    @cached_property
    def _model(self) -> Model:
        """Made at the first call, so that a name which the library refuses stops no service."""
        return _model(self._settings, self._http)

    async def _send(
        self, history: list[ai.ModelMessage], parameters: ModelRequestParameters
    ) -> ai.ModelResponse:
        how: dict[str, Any] = {
            "model_settings": self._options,
            "model_request_parameters": parameters,
            "instrument": False,  # its spans would hold the messages
        }
        if not self._settings.provider.streams:
            return await model_request(self._model, history, **how)
        async with model_request_stream(self._model, history, **how) as stream:
            async for _ in stream:
                pass
            return stream.get()

    def _history(self, messages: Sequence[ModelMessage]) -> list[ai.ModelMessage]:
        history: list[ai.ModelMessage] = []
        for message in messages:
            if isinstance(message, Completion):
                history.append(self._with_thinking(_response(message)))
            elif history and isinstance(last := history[-1], ai.ModelRequest):
                last.parts = [*last.parts, _part(message)]
            else:
                history.append(ai.ModelRequest([_part(message)]))
        return history

    def _with_thinking(self, response: ai.ModelResponse) -> ai.ModelResponse:
        """DeepSeek wants the field on every earlier answer. The library adds it to tool calls."""
        required = self._model.profile.get("openai_chat_thinking_requires_field_on_tool_calls")
        if not required or response.thinking:
            return response
        empty = ai.ThinkingPart("", provider_name=self._model.system)
        return replace(response, parts=[empty, *response.parts])

    def _parameters(
        self, tools: Sequence[ToolSpec], schema: JsonSchema | None
    ) -> ModelRequestParameters:
        parameters = ModelRequestParameters(function_tools=list(map(_definition, tools)))
        if schema is None:
            return parameters
        enforced = self._model.profile.get("supports_json_schema_output")
        return replace(
            parameters,
            output_mode="native" if enforced else "prompted",
            output_object=OutputObjectDefinition(portable(dict(schema)), name="answer"),
        )

    def _fault_of(self, response: ai.ModelResponse, completion: Completion) -> Text | None:
        if response.finish_reason == "length":
            return Text(
                "The model's reply was cut off. It reached the end of the model's context, or the "
                "{limit:number} tokens of COUNTERFOIL_LLM_MAX_OUTPUT_TOKENS.",
                limit=self._settings.llm_max_output_tokens,
            )
        if response.finish_reason == "content_filter":
            return Text("The model refused to answer, or its provider filtered the reply.")
        if (reason := _finish_reason(response)).lower() not in _NORMAL_ENDS:
            said = quote(reason, self._settings)
            return Text("The model's reply was cut off by its server: {reason}", reason=said)
        if not (completion.text or completion.tool_requests):
            return Text("The model's reply was empty.")
        return None

    def _failure(self, error: Exception) -> ModelFailed:
        if isinstance(error, exceptions.ModelHTTPError):
            detail = http_error(error.status_code, error.body, self._settings)
            passing = error.status_code == 429 or error.status_code >= 500
            if passing and not isinstance(error, exceptions.ModelQuotaExceededError):
                return ModelBusy(detail, error.retry_after)
            return ModelFailed(detail)
        cause: BaseException | None = error
        while cause and not isinstance(cause, OutboundError):
            cause = cause.__cause__
        said = (
            cause.detail if cause else quote(getattr(error, "body", None) or error, self._settings)
        )
        return ModelFailed(Text("The call to the model failed: {cause}", cause=said))


class _Client(AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | Omit]:
        """The SDK would add those that OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and the like hold."""
        return {"Accept": "application/json", "Content-Type": "application/json"}


def _model(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    # A provider that is handed a client looks for no key or URL in the environment.
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else "none"
    client = _Client(
        base_url=settings.url, api_key=key, max_retries=0, timeout=None, http_client=http
    )
    name, profile = settings.provider.name, cast(ModelProfile, settings.provider.profile)
    if settings.provider is ANY_SERVER:
        provider = OpenAICompatibleProvider(name, openai_client=client)
    else:
        provider = cast(Any, infer_provider_class(name))(openai_client=client)
    if profile:
        return OpenAIChatModel(settings.llm_model, provider=provider, profile=profile)
    return infer_model(f"{name}:{settings.llm_model}", lambda _: provider)


def _definition(tool: ToolSpec) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name,
        description=tool.description,
        parameters_json_schema=portable(dict(tool.parameters)),
        strict=False,  # strict mode has no optional arguments, and not every server has it
    )


def _part(message: Instructions | UserMessage | ToolResult) -> ai.ModelRequestPart:
    match message:
        case Instructions(text):
            return ai.SystemPromptPart(text)
        case UserMessage(text):
            return ai.UserPromptPart(text)
        case ToolResult(request, content):
            return ai.ToolReturnPart(request.name, content, request.id)


def _response(completion: Completion) -> ai.ModelResponse:
    if completion.response:
        return _RESPONSE.validate_json(completion.response)
    calls = [ai.ToolCallPart(r.name, r.arguments, r.id) for r in completion.tool_requests]
    return ai.ModelResponse([ai.TextPart(completion.text), *calls] if completion.text else calls)


def _completion(response: ai.ModelResponse) -> Completion:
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


def _finish_reason(response: ai.ModelResponse) -> str:
    """The server's own word, if the library does not know it."""
    return response.finish_reason or (response.provider_details or {}).get("finish_reason") or ""


def _storable(text: str) -> str:
    """PostgreSQL can't hold a NUL."""
    return text.replace("\0", "")
