"""Commands that connect an outside agent: the MCP bridge, and the export of skills."""

import asyncio
import json
import shutil
import sys
from importlib.metadata import entry_points
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from counterfoil import Client
from counterfoil.cli.connection import api
from counterfoil.cli.output import say

app = typer.Typer(rich_help_panel="Agents")
skills = typer.Typer(no_args_is_help=True)
app.add_typer(skills, name="skills", help="Skills for outside agents.", rich_help_panel="Agents")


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


@skills.command()
def export(folder: Annotated[Path, typer.Argument(file_okay=False)] = Path("skills")) -> None:
    """Write each skill, with its schemas and its prompt, into a folder."""
    unwanted = shutil.ignore_patterns("__init__.py", "__pycache__")
    for skill in entry_points(group="counterfoil.agent_skills"):
        with as_file(files(skill.value)) as source:
            shutil.copytree(source, folder, ignore=unwanted, dirs_exist_ok=True)
        say(f"Wrote {folder / skill.name}")
