"""Makes one request, and gives a whole reply or says why there is none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIResponsesModelSettings
from pydantic_ai.output import OutputObjectDefinition

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import OutboundError
from counterfoil_runtime.language_model.adapter.connection import connect
from counterfoil_runtime.language_model.adapter.translation import (
    completion_of,
    request_part,
    response_of,
    tool_definition,
)
from counterfoil_runtime.language_model.failures import ModelBusy, ModelFailed, http_error, quote
from counterfoil_runtime.language_model.messages import (
    Completion,
    JsonSchema,
    ModelMessage,
    ToolSpec,
)
from counterfoil_runtime.language_model.schemas import portable
from counterfoil_runtime.language_model.settings import ModelSettings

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
            completion = completion_of(response)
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
        return connect(self._settings, self._http)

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
                history.append(self._with_thinking(response_of(message)))
            elif history and isinstance(last := history[-1], ai.ModelRequest):
                last.parts = [*last.parts, request_part(message)]
            else:
                history.append(ai.ModelRequest([request_part(message)]))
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
        parameters = ModelRequestParameters(function_tools=list(map(tool_definition, tools)))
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
        return ModelFailed(Text("The call to the model failed: {cause}", cause=self._cause(error)))

    def _cause(self, error: BaseException) -> str:
        if isinstance(error.__cause__, OutboundError):
            return error.__cause__.detail
        body = getattr(error, "body", None)
        if isinstance(body, dict) and body.get("choices"):  # the model's words stay out of the log
            return Text("Its reply is not in the form that the protocol gives.")
        if body or not error.__cause__:
            return quote(body or error, self._settings)
        return self._cause(error.__cause__)


def _finish_reason(response: ai.ModelResponse) -> str:
    """The server's own word, if the library does not know it."""
    return response.finish_reason or (response.provider_details or {}).get("finish_reason") or ""
