"""Builds the library's model for a provider, on our HTTP client and our key."""

from typing import Any, cast

import httpx2
from openai import AsyncOpenAI, Omit
from openai.types.chat import ChatCompletion
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from counterfoil_runtime.language_model.providers import ANY_SERVER
from counterfoil_runtime.language_model.settings import ModelSettings


class _ChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> Any:
        """The library would refuse an empty reason, and take unfinished thinking for the answer."""
        for choice in response.choices or ():
            choice.finish_reason = choice.finish_reason or "stop"
            text = choice.message.content
            if isinstance(text, str) and text.count("<think>") > text.count("</think>"):
                choice.message.content = f"{text}</think>"
        return super().validate_completion(response)


class _Client(AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | Omit]:
        """The SDK would add those that OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and the like hold."""
        return {"Accept": "application/json", "Content-Type": "application/json"}


def connect(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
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
        return _ChatModel(settings.llm_model, provider=provider, profile=profile)
    return infer_model(f"{name}:{settings.llm_model}", lambda _: provider)
