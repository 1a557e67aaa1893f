"""Has the kernel send a file, which uvicorn can't. Read into Python, it takes twice as long."""

import asyncio
import os
import socket
from functools import partial
from typing import IO, Any, cast

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

_KEY = "counterfoil.sendfile"
_BYTES_IN_A_TURN = 4 * 1024 * 1024


class Protocol(HttpToolsProtocol):
    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        cast("dict[str, Any]", self.scope)[_KEY] = partial(_send, self.cycle)


async def sendfile(scope: Scope, file: IO[bytes], span: range) -> bool:
    """Sends part of the body, after the headers. False if the client hung up before its end."""
    return bool(await scope[_KEY](file, span))


async def _send(cycle: RequestResponseCycle, file: IO[bytes], span: range) -> bool:
    transport, offset = cycle.transport, span.start
    if not transport.is_closing():
        transport.set_write_buffer_limits(0)
        await cycle.flow.drain()  # what the transport holds must go first
    if transport.is_closing():
        return False
    # The loop lets nobody else watch the transport's own descriptor.
    with socket.socket(fileno=os.dup(transport.get_extra_info("socket").fileno())) as out:
        while offset < span.stop:
            await _writable(out)
            if transport.is_closing():
                return False
            count = min(span.stop - offset, _BYTES_IN_A_TURN)
            try:
                offset += os.sendfile(out.fileno(), file.fileno(), offset, count)
            except BlockingIOError:
                continue
            except OSError:
                cycle.disconnected = True
                transport.abort()
                return False
    cycle.expected_content_length -= len(span)
    return True


async def _writable(out: socket.socket) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_writer(out.fileno(), ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_writer(out.fileno())
