"""The route /mcp."""

import asyncio
from dataclasses import replace
from importlib import import_module

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from counterfoil_contracts.endpoints import ApiSection
from counterfoil_runtime.parties import current_party, working_for
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import api_router, takes

router = api_router(ApiSection("MCP", prefix=""))

MAX_MCP_BYTES = 48 * 1024 * 1024
_JSON_RPC = {"application/json": {"schema": {"type": "object"}}}


class _McpResponse(Response):
    def __init__(self, caller: Caller) -> None:
        super().__init__()
        self._caller = caller
        self._party = current_party()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a second to import, which only those who use it should wait for.
        protocol = await asyncio.to_thread(import_module, "download_gateway.mcp.protocol")
        with working_for(self._party):
            await protocol.serve(self._caller, Request(scope, receive), send, MAX_MCP_BYTES)


@router.post("/mcp", response_class=Response, openapi_extra=takes(MAX_MCP_BYTES, _JSON_RPC))
async def speak_mcp(caller: CurrentCaller) -> Response:
    """The Model Context Protocol, over streamable HTTP."""
    # A client sets its headers once for all its calls, so no key can stand for one request.
    return _McpResponse(replace(caller, idempotency_key=None))
