import pytest

from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_contracts.refusals import InvalidRequest
from orchestrator.agents.forms.schemas import fields_of
from orchestrator.mcp_client import schema_check
from orchestrator.mcp_client.connections import McpToolDefinition
from orchestrator.mcp_client.schema_check import check_arguments
from orchestrator.mcp_client.tools import mcp_tool
from tests.support.loopback import JsonServer

ENDLESS = {"$ref": "#/$defs/union"}
ORDER = {
    "type": "object",
    "required": ["supplier"],
    "additionalProperties": False,
    "properties": {
        "supplier": {"type": "string", "pattern": r"^\p{L}+$"},
        "currency": {"enum": ["CNY", "USD"]},
        "due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
    },
    "$defs": {"line": {"properties": {"count": {"type": "integer", "minimum": 1}}}},
}


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"supplier": 7}, "supplier: give text"),
        ({"currency": "yuan"}, "currency: choose CNY or USD"),
        ({"due": "tomorrow"}, "due: give a date"),
        ({"lines": [{"count": 1}, {"count": 0}]}, "lines.1.count: this must be at least 1"),
        ({"lines": [{"count": "2"}]}, "lines.0.count: give a whole number"),
        ({"colour": "red"}, "colour: there is no such field"),
    ],
)
def test_an_error_names_its_field(given, complaint):
    with pytest.raises(InvalidRequest, match=complaint):
        check_arguments("order", ORDER, {"supplier": "Acme"} | given)


def test_a_missing_argument_is_named():
    with pytest.raises(InvalidRequest, match=r"^supplier: this is required$"):
        check_arguments("order", ORDER, {"due": None})


def doubling(depth):
    twice = {f"{n}": {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(depth)}
    return {"$ref": "#/$defs/0", "$defs": twice | {f"{depth}": {}}}


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"$ref": "#/$defs/absent"},
        {"type": "parcel"},
        {"properties": 3},
        {"properties": {"code": {"pattern": "^(a+)+$"}}},
        doubling(60),
    ],
)
def test_a_broken_or_endless_schema_refuses_the_call(schema, monkeypatch):
    monkeypatch.setattr(schema_check, "_CPU_SECONDS", 0.1)

    with pytest.raises(ToolFailed, match="can't be checked"):
        check_arguments("order", schema, {"code": "a" * 60 + "!"})


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": 3},
        {"required": True, "properties": {"code": {"enum": 3, "anyOf": 3, "$ref": "#/required/a"}}},
        {"properties": {"code": ENDLESS}, "$defs": {"union": {"anyOf": [ENDLESS] * 1000}}},
    ],
)
async def test_a_broken_or_endless_schema_still_gives_a_form_and_a_proposal(schema):
    definition = McpToolDefinition(name="order", description="", input_schema=schema)
    tool = mcp_tool(None, "shop", None, definition, "approval_required")

    proposal = await tool.proposal_for(tool.read_recorded({"code": {"a": 1}}), None)

    assert "a: 1" in proposal.summary
    assert {field.name for field in fields_of(tool)} <= {"code"}


def test_a_remote_reference_is_not_fetched():
    with JsonServer(lambda *_: {}) as site, pytest.raises(ToolFailed):
        check_arguments("order", {"$ref": site.url}, {})

    assert site.headers == []
