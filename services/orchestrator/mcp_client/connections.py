"""Connections to MCP servers. Making one takes seconds, so each is kept until it fails or idles."""

import asyncio
import importlib
import logging
import os
import shutil
import sysconfig
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, ToolFailed
from counterfoil_contracts.orchestrator.capabilities import McpServer
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_runtime.http_client import HttpPolicy, http_client
from orchestrator.mcp_client.results import text_of
from orchestrator.outside_content import escaped
from orchestrator.settings import OrchestratorSettings

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, RequestParamsMeta

MAX_TOOLS = 100
MAX_SCHEMA_BYTES = 50_000
_IDLE_SECONDS = 600
_DISCOVERY_SECONDS = 60
# An admin names the URL. Each call has its own deadline, and the server's event stream has none.
_HTTP_POLICY = HttpPolicy(
    seconds=None, max_bytes=32 * 2**20, allow_special_addresses=True, use_proxy=True
)

Spawn = Callable[[Coroutine[Any, Any, None]], "asyncio.Task[None]"]


class McpToolDefinition(Model):
    name: str
    description: str
    input_schema: Json


class _Connection:
    """The client must be opened and closed in one task, so each has a task to itself."""

    def __init__(self, server: McpServer, secrets: dict[str, str], spawn: Spawn) -> None:
        self.server = server
        self._client: Client | None = None
        self._attempted = asyncio.Event()
        self._used = asyncio.Event()
        self.task = spawn(self._keep_open(secrets))

    async def client(self) -> "Client":
        await self._attempted.wait()
        self._used.set()
        if self._client is None:
            raise ConnectionError
        return self._client

    async def _keep_open(self, secrets: dict[str, str]) -> None:
        try:
            with suppress(Exception):  # it may quote a secret; `client` raises a plain error
                async with _opened(self.server, secrets) as self._client:
                    self._attempted.set()
                    while True:
                        self._used.clear()
                        await asyncio.wait_for(self._used.wait(), _IDLE_SECONDS)
        finally:
            self._client = None
            self._attempted.set()


@asynccontextmanager
async def _opened(server: McpServer, secrets: dict[str, str]) -> AsyncIterator["Client"]:
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async with AsyncExitStack() as stack:
        if server.url:
            http = await stack.enter_async_context(http_client(_HTTP_POLICY, secrets))
            transport = streamable_http_client(str(server.url), http_client=http)
        else:
            program, *arguments = server.command
            in_our_venv = shutil.which(program, path=sysconfig.get_path("scripts"))
            command = shutil.which(program) or in_our_venv or program
            quiet = stack.enter_context(open(os.devnull, "w"))  # noqa: ASYNC230, PTH123, SIM115
            parameters = StdioServerParameters(command=command, args=arguments, env=secrets)
            transport = stdio_client(parameters, errlog=quiet)
        yield await stack.enter_async_context(Client(transport, cache=None))


def _rejects_the_call(error: Exception) -> bool:
    """Whether the server refused an unknown tool or wrong arguments, so that nothing ran."""
    from mcp import MCPError
    from mcp.types import INVALID_PARAMS

    return isinstance(error, MCPError) and error.code == INVALID_PARAMS


class McpConnections:
    def __init__(self, settings: OrchestratorSettings, spawn: Spawn) -> None:
        self._settings = settings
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
                            input_schema=escaped(tool.input_schema),
                        )
                        for tool in page.tools
                    )
                    if (cursor := page.next_cursor) is None:
                        break
        except Exception:
            self._drop(name)
            raise ToolFailed(
                Text(
                    "The MCP server {name} did not list its tools. "
                    "Check its command or URL, and its secrets.",
                    name=name,
                )
            ) from None
        if len(found) > MAX_TOOLS:
            raise InvalidRequest(Text("A server may offer at most {limit} tools.", limit=MAX_TOOLS))
        if large := [t.name for t in found if len(to_json(t.input_schema)) > MAX_SCHEMA_BYTES]:
            raise InvalidRequest(
                Text(
                    "The schema of {tool} has more than {limit:number} bytes.",
                    tool=large[0][:100],
                    limit=MAX_SCHEMA_BYTES,
                )
            )
        return found

    async def call(
        self,
        name: str,
        server: McpServer,
        tool: str,
        arguments: Json,
        meta: "RequestParamsMeta",
        *,
        writes: bool,
    ) -> "CallToolResult":
        connection, sent = await self._connection(name, server), False
        try:
            async with asyncio.timeout(server.timeout_seconds):
                client = await connection.client()
                sent = True
                result = await client.call_tool(tool, arguments, meta=meta)
        except Exception as error:
            if _rejects_the_call(error):
                reason = str(error)[:1000]
                raise ToolFailed(
                    Text("{name} did not accept the call: {reason}", name=name, reason=reason)
                ) from None
            if isinstance(error, TimeoutError):
                seconds = f"{server.timeout_seconds:g}"
                cause = Text(
                    "The MCP server {name} did not answer in {seconds} s.",
                    name=name,
                    seconds=seconds,
                )
            else:
                self._drop(name)
                cause = Text("The MCP server {name} is out of reach.", name=name)
            if sent and writes:
                raise OutcomeUnknown(
                    Text("{cause} Check there whether {tool} ran.", cause=cause, tool=tool)
                ) from None
            raise ToolFailed(Text("{cause} Try again later.", cause=cause)) from None
        if result.is_error:
            raise ToolFailed(
                Text(
                    "{tool} of {name} reported an error: {reason}",
                    tool=tool,
                    name=name,
                    reason=text_of(result)[:1000],
                )
            )
        return result

    async def _connection(self, name: str, server: McpServer) -> _Connection:
        await asyncio.to_thread(importlib.import_module, "mcp")  # the first import takes a second
        kept = self._open.get(name)
        if kept is None or kept.server != server or kept.task.done():
            self._drop(name)
            kept = self._open[name] = _Connection(
                server, self._settings.secrets_for(server.secrets), self._spawn
            )
        return kept

    def _drop(self, name: str) -> None:
        if connection := self._open.pop(name, None):
            connection.task.cancel()
