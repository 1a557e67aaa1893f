"""Wraps an MCP server's tool as a `Tool`. Its level comes from `admin`, never from the server."""

import hashlib
import re
from typing import TYPE_CHECKING, cast

from pydantic import RootModel

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import McpServer
from counterfoil_contracts.orchestrator.runs import Json, Level
from counterfoil_skills import Call, Proposal, Reply, SkillContext, Tool
from counterfoil_skills.wording import Shape, describe_call
from orchestrator.mcp_client.connections import McpConnections, McpToolDefinition
from orchestrator.mcp_client.results import McpOutput, output_of
from orchestrator.mcp_client.schema_check import check_arguments

if TYPE_CHECKING:
    from mcp.types import RequestParamsMeta

SEPARATOR = "__"


class McpTool(Tool[RootModel[Json], McpOutput]):
    def read_arguments(self, given: object) -> RootModel[Json]:
        arguments = super().read_arguments(given)
        check_arguments(self.name, self.input_schema(), arguments.root)
        return arguments

    async def proposal_for(self, arguments: RootModel[Json], context: SkillContext) -> Proposal:
        """With the tool's name, since its label is only what the server says of itself."""
        label = Text("{label} ({name})", label=self.label, name=self.name)
        return Proposal(describe_call(label, arguments.root, Shape.of(self.input_schema())))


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
) -> McpTool:
    async def run(arguments: RootModel[Json], call: Call) -> McpOutput:
        result = await connections.call(
            server_name,
            server,
            definition.name,
            arguments.root,
            _meta(call),
            writes=level != "read",
        )
        return await output_of(result, call)

    return McpTool(
        name=name_of(server_name, definition.name),
        description=definition.description,
        level=level,
        arguments=RootModel[Json],
        output=McpOutput,
        run=run,
        external=True,
        reply=_reply,
        kind="mcp",
        schema=definition.input_schema,
    )


def _reply(output: McpOutput) -> Reply:
    return Reply(answer=Text.lines(output.lines()) or Text("The server's answer is empty."))


def _meta(call: Call) -> "RequestParamsMeta":
    parties = {"account": call.actor.party(), "approved_by": call.approved_by}
    meta = {
        f"counterfoil/{key}": {"id": str(party.id), "name": party.name}
        for key, party in parties.items()
        if party
    }
    return cast("RequestParamsMeta", meta | {"counterfoil/idempotency_key": str(call.id)})
