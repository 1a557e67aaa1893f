"""Connections to MCP servers. Making one takes seconds, so each is kept until it fails or idles."""

import asyncio
import importlib
import logging
import os
import shutil
import sysconfig
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, ToolFailed
from counterfoil_contracts.orchestrator.capabilities import McpServer
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.refusals import InvalidRequest
from orchestrator.registry.mcp_tools import McpOutput, McpToolDefinition

if TYPE_CHECKING:
    from mcp import Client

MAX_TOOLS = 100
MAX_TEXT_CHARACTERS = 50_000
_IDLE_SECONDS = 600
_DISCOVERY_SECONDS = 60

Spawn = Callable[[Coroutine[Any, Any, None]], "asyncio.Task[None]"]


class _Connection:
    """The client must be opened and closed in one task, so each has a task to itself."""

    def __init__(self, server: McpServer, secrets: dict[str, str], spawn: Spawn) -> None:
        self.server = server
        self._client: Client | None = None
        self._settled = asyncio.Event()
        self._used = asyncio.Event()
        self.task = spawn(self._hold(secrets))

    async def client(self) -> "Client":
        await self._settled.wait()
        self._used.set()
        if self._client is None:
            raise ConnectionError
        return self._client

    async def _hold(self, secrets: dict[str, str]) -> None:
        try:
            with suppress(Exception):  # whoever waits is told, in words that quote no secret
                async with _opened(self.server, secrets) as self._client:
                    self._settled.set()
                    while True:
                        self._used.clear()
                        await asyncio.wait_for(self._used.wait(), _IDLE_SECONDS)
        finally:
            self._client = None
            self._settled.set()


@asynccontextmanager
async def _opened(server: McpServer, secrets: dict[str, str]) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async with AsyncExitStack() as stack:
        if server.url:
            http = await stack.enter_async_context(
                httpx2.AsyncClient(headers=secrets, timeout=None)
            )
            transport = streamable_http_client(str(server.url), http_client=http)
        else:
            program, *arguments = server.command
            beside_us = shutil.which(program, path=sysconfig.get_path("scripts"))
            command = shutil.which(program) or beside_us or program
            quiet = stack.enter_context(open(os.devnull, "w"))  # noqa: ASYNC230, PTH123, SIM115
            started = StdioServerParameters(command=command, args=arguments, env=secrets)
            transport = stdio_client(started, errlog=quiet)
        yield await stack.enter_async_context(Client(transport, cache=None))


def _rejects_the_call(error: Exception) -> bool:
    """The protocol's answer to an unknown tool or to wrong arguments: nothing has run."""
    from mcp import MCPError
    from mcp.types import INVALID_PARAMS

    return isinstance(error, MCPError) and error.code == INVALID_PARAMS


class McpConnections:
    def __init__(self, secrets: Mapping[str, SecretStr], spawn: Spawn) -> None:
        self._secrets = secrets
        self._spawn = spawn
        self._open: dict[str, _Connection] = {}
        logging.getLogger("mcp").setLevel(logging.CRITICAL)  # its records quote whole messages

    async def discover(self, name: str, server: McpServer) -> list[McpToolDefinition]:
        found: list[McpToolDefinition] = []
        self._drop(name)
        connection, cursor = await self._connection(name, server), None
        try:
            async with asyncio.timeout(_DISCOVERY_SECONDS):
                client = await connection.client()
                while len(found) <= MAX_TOOLS:
                    page = await client.list_tools(cursor=cursor)
                    found += (
                        McpToolDefinition(
                            name=tool.name,
                            description=(tool.description or "")[:2000],
                            input_schema=tool.input_schema,
                        )
                        for tool in page.tools
                    )
                    if (cursor := page.next_cursor) is None:
                        break
        except Exception as error:
            self._drop(name)
            raise ToolFailed(
                f"The MCP server {name} did not list its tools ({type(error).__name__}). "
                "Check its command or URL, and its secrets."
            ) from None
        if len(found) > MAX_TOOLS:
            raise InvalidRequest(f"A server may offer at most {MAX_TOOLS} tools.")
        return found

    async def call(
        self, name: str, server: McpServer, tool: str, arguments: Json, *, writes: bool
    ) -> McpOutput:
        connection, sent = await self._connection(name, server), False
        try:
            async with asyncio.timeout(server.timeout_seconds):
                client = await connection.client()
                sent = True
                result = await client.call_tool(tool, arguments)
        except Exception as error:
            if _rejects_the_call(error):
                raise ToolFailed(f"{name} did not accept the call: {str(error)[:1000]}") from None
            late = isinstance(error, TimeoutError)
            if not late:
                self._drop(name)
            how = f"did not answer in {server.timeout_seconds:g} s" if late else "is out of reach"
            if sent and writes:
                raise OutcomeUnknown(f"{name} {how}. Check there whether {tool} ran.") from None
            raise ToolFailed(f"The MCP server {name} {how}. Try again later.") from None
        text = "\n".join(part.text for part in result.content if part.type == "text")
        if result.is_error:
            raise ToolFailed(f"{tool} of {name} reported an error: {text[:1000]}")
        return McpOutput(text=text[:MAX_TEXT_CHARACTERS], structured=result.structured_content)

    async def _connection(self, name: str, server: McpServer) -> _Connection:
        await asyncio.to_thread(importlib.import_module, "mcp")  # a second, the first time
        kept = self._open.get(name)
        if kept is None or kept.server != server or kept.task.done():
            self._drop(name)
            kept = self._open[name] = _Connection(server, self._secrets_of(server), self._spawn)
        return kept

    def _secrets_of(self, server: McpServer) -> dict[str, str]:
        if unset := sorted(set(server.secrets.values()) - self._secrets.keys()):
            raise InvalidRequest(
                f"Set COUNTERFOIL_SECRETS__{unset[0].upper()}, and restart the orchestrator."
            )
        return {key: self._secrets[name].get_secret_value() for key, name in server.secrets.items()}

    def _drop(self, name: str) -> None:
        if connection := self._open.pop(name, None):
            connection.task.cancel()
