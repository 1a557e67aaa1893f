"""Runs the app inside the service's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from counterfoil_runtime.telemetry import trace_id
from download_gateway.settings import GatewaySettings


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the runtime has the signals


@asynccontextmanager
async def listening(app: ASGIApp, settings: GatewaySettings) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        http="httptools",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=list(map(str, settings.trusted_proxies)),
        timeout_keep_alive=75,  # or it may close just as a caller returns after a Retry-After
        timeout_graceful_shutdown=5,
    )
    server = _Server(config)
    with socket.create_server((settings.host, settings.port), backlog=1024) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving


class TraceHeader:
    """Every reply names its trace."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_trace(message: Message) -> None:
            if message["type"] == "http.response.start" and (trace := trace_id()):
                message["headers"] = [*message["headers"], (b"x-trace-id", trace.encode())]
            await send(message)

        await self._app(scope, receive, send_with_trace)
