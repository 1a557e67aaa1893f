"""The orchestrator's tools. Whoever calls through MCP is an agent, whatever their kind of key."""

from functools import partial
from uuid import UUID

from fastapi import Request
from pydantic import ConfigDict

from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import ListTools
from counterfoil_contracts.orchestrator.runs import Json
from download_gateway.http.caller import Caller
from download_gateway.http.calls import call_tool
from download_gateway.mcp.tool import GatewayTool


class Output(Model):
    """The tool's own fields, and where the call is recorded."""

    model_config = ConfigDict(extra="allow")

    agent_run_id: UUID
    tool_call_id: UUID


async def tools(caller: Caller, request: Request) -> list[GatewayTool]:
    offered = (await caller.ask(ListTools())).items
    return [
        GatewayTool(
            tool.name, tool.description, tool.input_schema, partial(_call, caller, tool.name)
        )
        for tool in offered
    ]


async def _call(caller: Caller, name: str, arguments: Json) -> Output:
    outcome = await call_tool(caller, name, arguments, by_agent=True)
    fields = outcome.output if isinstance(outcome.output, dict) else {"output": outcome.output}
    recorded = {"agent_run_id": outcome.run.run_id, "tool_call_id": outcome.call_id}
    return Output.model_validate(fields | recorded)
