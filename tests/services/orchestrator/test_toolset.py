"""Which tools fit in a request to a model."""

from dataclasses import replace

from orchestrator.agents.model.schemas import size_of, spec_of
from orchestrator.agents.model.toolset import MAX_CHARACTERS, fitting
from orchestrator.builtin_tools.run_python import run_python


def tool_with(**properties):
    schema = {"type": "object", "properties": properties}
    return replace(run_python, name="search", description="Searches. " * 900, schema=schema)


def test_a_tool_that_is_too_large_keeps_its_fields_and_loses_words():
    field = {"type": "string", "description": "Words. " * 300}
    tool = tool_with(description=field, **{f"field_{n}": field for n in range(20)})

    first, second = fitting([run_python, tool])

    assert first == spec_of(run_python)
    assert size_of(first) + size_of(second) <= MAX_CHARACTERS
    assert second.parameters["properties"].keys() == tool.schema["properties"].keys()
    assert second.parameters["properties"]["description"]["description"].startswith("Words.")


def test_a_tool_that_cannot_be_made_to_fit_is_logged(caplog):
    tool = tool_with(code={"enum": [f"code {n}" for n in range(2000)]})

    assert fitting([tool, run_python]) == [spec_of(run_python)]
    assert "search is not offered" in caplog.text
