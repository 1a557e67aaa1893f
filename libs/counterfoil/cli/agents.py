"""The command that connects an outside agent: the MCP bridge."""

import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from counterfoil import Client
from counterfoil.cli.connection import api

app = typer.Typer(rich_help_panel="Agents")


@app.command("mcp")
def bridge(
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print an MCP client's configuration instead.")
    ] = False,
) -> None:
    """Serve the gateway's MCP tools on stdio, with the key in COUNTERFOIL_API_KEY."""
    if print_config:
        key = "<a key from: counterfoil keys create NAME --agent>"
        server = {
            "command": sys.executable,
            "args": ["-m", "counterfoil", "mcp"],
            "env": {"COUNTERFOIL_URL": api().url, "COUNTERFOIL_API_KEY": key},
        }
        return print(json.dumps({"mcpServers": {"counterfoil": server}}, indent=2))
    api().accounts.me()  # a wrong key gets its own message, not one from the protocol
    with TemporaryDirectory(prefix="counterfoil-mcp-") as folder:
        return asyncio.run(_serve_stdio(api(), Path(folder)))


async def _serve_stdio(client: Client, folder: Path) -> None:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    from counterfoil.mcp_connection import connect

    async with connect(client, folder) as gateway, stdio_server() as (incoming, outgoing):

        async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
            return types.ListToolsResult(tools=(await gateway.remote.list_tools()).tools)

        async def call_tool(
            context: Any, params: types.CallToolRequestParams
        ) -> types.CallToolResult:
            return await gateway.call(params.name, params.arguments or {})

        server = Server("counterfoil", on_list_tools=list_tools, on_call_tool=call_tool)
        await server.run(incoming, outgoing, server.create_initialization_options())
