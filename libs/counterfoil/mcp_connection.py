"""The gateway's MCP tools for a program on another machine, with handles turned into files."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client

from counterfoil import Client
from counterfoil.home import sha256_of
from counterfoil_contracts.arr_ingest.agents import FETCH_TOOL, Handle, LocalHandle
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged, Refusal
from counterfoil_runtime.mcp_results import tool_result

_CALL_SECONDS = 330


class McpConnection:
    def __init__(self, remote: mcp.Client, client: Client, folder: Path) -> None:
        self.remote = remote
        self._client = client
        self._folder = folder

    async def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        result = await self.remote.call_tool(name, arguments)
        if name != FETCH_TOOL or result.is_error:
            return result
        handle = Handle.model_validate(result.structured_content)
        try:
            return tool_result(await asyncio.to_thread(self._fetch, handle))
        except Refusal as refusal:
            return tool_result(refusal.problem())

    def _fetch(self, handle: Handle) -> LocalHandle:
        folder = self._folder / f"{handle.job_id}-{handle.attempt_no}"
        source, rules = folder / "source.xml", folder / "rules.yaml"
        if not source.exists():  # asked again, it fetches nothing
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._save(handle.rule_set_url, rules)
            self._save(handle.source_url, source)
        if _measure(source) != (handle.size, handle.sha256):
            raise BytesDamaged(
                Text.verbatim("The source differs from its size or hash. End this attempt.")
            )
        return LocalHandle(**dict(handle), source_path=str(source), rule_set_path=str(rules))

    def _save(self, url: str, file: Path) -> None:
        partial = file.with_suffix(".part")
        with (
            self._client._http.stream("GET", httpx2.URL(url).path) as response,
            partial.open("wb") as sink,
        ):
            sink.writelines(response.iter_bytes())
        partial.replace(file)


@asynccontextmanager
async def connect(client: Client, folder: Path) -> AsyncIterator[McpConnection]:
    headers = {"X-API-Key": client._http.headers["X-API-Key"]}
    http = httpx2.AsyncClient(
        headers=headers, timeout=_CALL_SECONDS, trust_env=client._http.uses_proxy
    )
    async with http:
        transport = streamable_http_client(f"{client.url}/mcp", http_client=http)
        async with mcp.Client(transport, read_timeout_seconds=_CALL_SECONDS, cache=None) as remote:
            yield McpConnection(remote, client, folder)


def _measure(file: Path) -> tuple[int, str] | None:
    if not file.exists():
        return None
    return file.stat().st_size, sha256_of(file)
