"""A reply or a refusal, as the result of an MCP tool."""

from mcp import types

from counterfoil_contracts.messages import Model
from counterfoil_contracts.refusals import Problem


def tool_result(reply: Model) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=reply.model_dump_json())],
        structured_content=reply.model_dump(mode="json"),
        is_error=isinstance(reply, Problem),
    )
