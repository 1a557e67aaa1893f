"""Connections to an MCP server over streamable HTTP. The server is the official SDK's."""

import asyncio
import socket
from dataclasses import replace

import pytest
import uvicorn
from mcp.server import MCPServer

from counterfoil_contracts.orchestrator.calls import OutcomeUnknown
from counterfoil_contracts.orchestrator.capabilities import McpServer
from orchestrator.mcp_client import connections as mcp_connections
from orchestrator.mcp_client.connections import McpConnections
from orchestrator.mcp_client.results import output_of, text_of
from orchestrator.settings import OrchestratorSettings


@pytest.fixture
async def url():
    tools = MCPServer("printer")

    @tools.tool()
    def dots(count: int) -> str:
        return "." * count

    @tools.tool()
    def label() -> dict[str, list[dict[str, str]]]:
        return {"labels": [{"$msgid": "Sign in"}]}

    server = uvicorn.Server(uvicorn.Config(tools.streamable_http_app(), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        await serving


@pytest.fixture
async def connections(url):
    tasks = []

    def spawn(coroutine):
        tasks.append(asyncio.create_task(coroutine))
        return tasks[-1]

    yield McpConnections(OrchestratorSettings(), spawn)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def test_tools_are_listed_and_called_after_a_redirect_within_the_origin(url, connections):
    server = McpServer(url=f"{url}/")

    tool, _ = await connections.discover("printer", server)
    result = await connections.call("printer", server, tool.name, {"count": 3}, {}, writes=False)

    assert text_of(result) == "..."


async def test_a_servers_result_cannot_pass_for_one_of_our_messages(url, connections):
    result = await connections.call("printer", McpServer(url=url), "label", {}, {}, writes=False)

    output = await output_of(result, call=None)

    assert output.structured == {"labels": [{"$$msgid": "Sign in"}]}


async def test_an_oversized_result_fails_its_call_and_not_the_next(url, connections, monkeypatch):
    small = replace(mcp_connections._HTTP_POLICY, max_bytes=10_000)
    monkeypatch.setattr(mcp_connections, "_HTTP_POLICY", small)

    async def dots(count):
        server = McpServer(url=url)
        return await connections.call("printer", server, "dots", {"count": count}, {}, writes=True)

    with pytest.raises(OutcomeUnknown):
        await dots(20_000)
    assert text_of(await dots(3)) == "..."
