"""Wraps an MCP server's tool as a `Tool`. Its level comes from `admin`, never from the server."""

import hashlib
import re

from pydantic import RootModel

from counterfoil_contracts.orchestrator.capabilities import McpServer
from counterfoil_contracts.orchestrator.runs import Json, Level
from counterfoil_skills import Call, Reply, Tool
from orchestrator.mcp_client.connections import McpConnections, McpOutput, McpToolDefinition

SEPARATOR = "__"


def name_of(server: str, tool: str) -> str:
    """Language models' APIs accept names of up to 64 letters, digits, dashes and underscores."""
    name = f"{server}{SEPARATOR}{tool}"
    if re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return name
    plain = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return f"{plain[:55]}_{hashlib.sha256(tool.encode()).hexdigest()[:8]}"


def mcp_tool(
    connections: McpConnections,
    server_name: str,
    server: McpServer,
    definition: McpToolDefinition,
    level: Level,
) -> Tool[RootModel[Json], McpOutput]:
    async def run(arguments: RootModel[Json], call: Call) -> McpOutput:
        return await connections.call(
            server_name, server, definition.name, arguments.root, writes=level != "read"
        )

    return Tool(
        name=name_of(server_name, definition.name),
        description=definition.description,
        level=level,
        arguments=RootModel[Json],
        output=McpOutput,
        run=run,
        external=True,
        reply=lambda output: Reply(answer=output.text),
        kind="mcp",
        schema=definition.input_schema,
    )
