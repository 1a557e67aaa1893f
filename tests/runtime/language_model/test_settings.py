import pytest
from pydantic import ValidationError

from counterfoil_runtime.language_model import ModelSettings


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://API.deepseek.com/v1", "deepseek"),
        ("https://dashscope.aliyuncs.com/compatible-mode/v1", "alibaba"),
        ("http://localhost:11434/v1", "ollama"),
        ("http://localhost:8080/v1", "openai-compatible"),
        ("https://api.openai.com.example.com/v1", "openai-compatible"),
    ],
)
def test_a_well_known_host_gets_its_provider(url, provider):
    assert ModelSettings(llm_url=url).provider.name == provider


def test_a_provider_has_its_own_url_unless_one_is_set():
    assert ModelSettings(llm_provider="DeepSeek").url == "https://api.deepseek.com"
    proxied = ModelSettings(llm_provider="deepseek", llm_url="https://api.openai.com/v1")
    assert (proxied.provider.name, proxied.url) == ("deepseek", "https://api.openai.com/v1")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"llm_provider": "qwen"}, "choose one of alibaba, .*deepseek, .*ollama, openai"),
        ({"llm_provider": "vllm"}, "set COUNTERFOIL_LLM_URL"),
        ({"llm_url": "localhost:8080/v1"}, "'http' or 'https'"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_remedy(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        ModelSettings(**settings)
