"""A reply or a refusal, as the result of an MCP tool."""

from mcp import types
from pydantic_core import to_json

from counterfoil_contracts.i18n import Language, render_all
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Problem


def tool_result(reply: Model, language: Language = "en") -> types.CallToolResult:
    worded = render_all(reply.model_dump(mode="json"), language)
    return types.CallToolResult(
        content=[types.TextContent(text=to_json(worded).decode())],
        structured_content=worded,
        is_error=isinstance(reply, Problem),
    )
