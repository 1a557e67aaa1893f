"""Serves one MCP request, with the tools that its caller may use."""

from collections.abc import AsyncIterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules
from typing import Any

from fastapi import Request
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import ValidationError
from starlette.types import Send

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import NotFound, Refusal, TimedOut, Unavailable
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.mcp_results import tool_result
from download_gateway.http.caller import Caller
from download_gateway.http.language import accepted_language
from download_gateway.mcp import toolboxes
from download_gateway.mcp.tool import GatewayTool

_VERSION = version("counterfoil")
_TOOLBOXES = [
    import_module(m.name) for m in iter_modules(toolboxes.__path__, f"{toolboxes.__name__}.")
]


async def serve(caller: Caller, request: Request, send: Send, max_bytes: int) -> None:
    language = accepted_language(request)

    async def offered() -> AsyncIterator[GatewayTool]:
        for toolbox in _TOOLBOXES:
            with suppress(Unavailable, TimedOut):  # one owner's outage leaves the others' tools
                for tool in await toolbox.tools(caller, request):
                    yield tool

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=t.name, description=t.description, input_schema=t.input_schema)
                async for t in offered()
            ]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            async for tool in offered():
                if tool.name == params.name:
                    return tool_result(await _call(tool, params.arguments or {}), language)
            raise NotFound(
                Text("No tool {name} is on offer now. List the tools.", name=params.name)
            )
        except Refusal as refusal:
            return tool_result(refusal.problem(), language)

    server = Server(
        "counterfoil", version=_VERSION, on_list_tools=list_tools, on_call_tool=call_tool
    )
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=max_bytes
    )
    async with manager.run():
        await manager.handle_request(request.scope, request.receive, send)


async def _call(tool: GatewayTool, arguments: dict[str, Any]) -> Model:
    with as_refusals():
        try:
            return await tool.call(arguments)
        except ValidationError as error:
            raise invalid(error.errors()) from None
