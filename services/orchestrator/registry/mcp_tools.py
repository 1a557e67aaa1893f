"""An MCP server's tool as one of ours. Nothing that the server says of it sets its level."""

import hashlib
import re

from pydantic import JsonValue, RootModel

from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.capabilities import McpServer
from counterfoil_contracts.orchestrator.runs import Json, Level
from orchestrator.tool import Call, Reply, Tool

SEPARATOR = "__"


class McpToolDefinition(Model):
    name: str
    description: str
    input_schema: Json


class McpOutput(Model):
    text: str
    structured: JsonValue = None


def name_of(server: str, tool: str) -> str:
    """Models' endpoints take 64 letters, digits, dashes and underscores."""
    name = f"{server}{SEPARATOR}{tool}"
    if re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return name
    plain = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return f"{plain[:55]}_{hashlib.sha256(tool.encode()).hexdigest()[:8]}"


def mcp_tool(
    server_name: str, server: McpServer, definition: McpToolDefinition, level: Level
) -> Tool[RootModel[Json], McpOutput]:
    async def run(arguments: RootModel[Json], call: Call) -> McpOutput:
        return await call.turn.state.mcp.call(
            server_name, server, definition.name, arguments.root, writes=level != "read"
        )

    return Tool(
        name_of(server_name, definition.name),
        definition.description,
        level,
        RootModel[Json],
        McpOutput,
        run,
        tell=lambda output, _: Reply(answer=output.text),
        kind="mcp",
        schema=definition.input_schema,
    )
