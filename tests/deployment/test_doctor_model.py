import pytest

from counterfoil.doctor import model
from tests.support.providers import STAND_INS, DeepSeek
from tests.support.scripted_model import calls, says


def uses_the_tool(request):
    answered = request["messages"][-1]["role"] == "tool"
    return says("17 rooms are free.") if answered else calls("count_free_rooms", floor=3)


@pytest.fixture
def examined(monkeypatch):
    def examine(server, **settings):
        with server:
            for name, value in (server.settings | settings).items():
                monkeypatch.setenv(f"COUNTERFOIL_{name}", value)
            return [(found.verdict, found.detail) for found in model.examine()]

    return examine


@pytest.mark.parametrize("stand_in", STAND_INS)
def test_it_makes_a_tool_call_and_sends_the_result_back(examined, stand_in):
    [(verdict, detail)] = examined(stand_in(uses_the_tool))
    assert verdict == "ok"
    assert detail.endswith("'17 rooms are free.'")


@pytest.mark.parametrize(
    ("script", "settings", "cause"),
    [
        (uses_the_tool, {"LLM_API_KEY": "hunter2"}, "HTTP 401: Incorrect API key provided."),
        (uses_the_tool, {"LLM_MODEL": "other"}, "HTTP 404: model 'other' not found"),
        (lambda _: says("I have no tools."), {}, "support tools. It said: 'I have no tools.'"),
        (lambda _: calls("count_free_rooms"), {}, "instead of using its result."),
    ],
)
def test_it_reports_what_went_wrong(examined, script, settings, cause):
    [(verdict, detail)] = examined(DeepSeek(script), **settings)
    assert verdict == "warning"
    assert detail.endswith(cause)


@pytest.mark.parametrize("provider", ["", "misspelt"])
def test_it_calls_nothing_without_valid_settings(examined, provider):
    assert examined(DeepSeek(uses_the_tool), LLM_URL="", LLM_PROVIDER=provider) == []
