"""A bare uvicorn server that sends one file, with the gateway's `sendfile` or through ASGI."""

import os
import socket
from contextlib import contextmanager
from queue import Queue
from threading import Thread

import uvicorn
import uvloop

from download_gateway.http.sendfile import Protocol, sendfile


class FileServer:
    """`/sendfile` uses the kernel. `/asgi/N` sends chunks of N bytes through the public API."""

    def __init__(self, file, span):
        self._file, self._span = file, span
        self.outcomes = Queue()  # what each call of `sendfile` returned

    async def __call__(self, scope, receive, send):
        length = (b"content-length", str(len(self._span)).encode())
        await send({"type": "http.response.start", "status": 200, "headers": [length]})
        if scope["path"] == "/sendfile":
            self.outcomes.put(sent := await sendfile(scope, self._file, self._span))
            if not sent:
                return
        else:
            size = int(scope["path"].removeprefix("/asgi/"))
            for offset in self._span[::size]:
                chunk = os.pread(self._file.fileno(), min(size, self._span.stop - offset), offset)
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})

    @contextmanager
    def running(self):
        server = uvicorn.Server(
            uvicorn.Config(self, http=Protocol, lifespan="off", log_config=None)
        )
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
            self.thread = Thread(target=lambda: uvloop.run(server.serve([listener])))
            self.thread.start()
            try:
                yield self
            finally:
                server.should_exit = True
                self.thread.join()
