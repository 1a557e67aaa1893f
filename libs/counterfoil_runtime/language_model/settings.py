from typing import Any

from pydantic import HttpUrl, PositiveFloat, PositiveInt, SecretStr, ValidationInfo, field_validator

from counterfoil_runtime.language_model.providers import PROVIDERS, Provider, provider_at
from counterfoil_runtime.settings import Settings


class ModelSettings(Settings):
    llm_url: str | None = None
    """The base URL of an OpenAI-compatible endpoint. By default, the provider's own."""
    llm_provider: str | None = None
    """By default, the one that the URL's host belongs to. With neither, no model is used."""
    llm_model: str = "default"
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: PositiveFloat = 120
    """For one call, with its retries."""
    llm_max_output_tokens: PositiveInt = 4096
    llm_extra_body: dict[str, Any] = {}
    """Fields to add to every request, such as a provider's switch for thinking."""

    @property
    def url(self) -> str | None:
        return self.llm_url or (PROVIDERS[self.llm_provider].url if self.llm_provider else None)

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.llm_provider] if self.llm_provider else provider_at(self.url or "")

    @field_validator("llm_url")
    @classmethod
    def _is_a_url(cls, url: str | None) -> str | None:
        if url is not None:
            HttpUrl(url)
        return url

    @field_validator("llm_provider")
    @classmethod
    def _is_known(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name is None:
            return None
        if not (provider := PROVIDERS.get(name.lower())):
            raise ValueError(f"choose one of {', '.join(PROVIDERS)}")
        if not (provider.url or info.data.get("llm_url")):
            raise ValueError(f"{provider.name} has no URL of its own, so set COUNTERFOIL_LLM_URL")
        return provider.name
