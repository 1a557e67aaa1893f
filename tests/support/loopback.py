"""A small HTTP server on a free loopback port, which a test scripts with a function."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Loopback(ThreadingHTTPServer):
    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.url = f"http://{address}:{self.server_port}"
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def respond(self, request, body):
        """The status, the headers and the bytes to answer with."""
        raise NotImplementedError

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class JsonServer(Loopback):
    """`script(path, body)` gives JSON, or the status, headers and bytes as a tuple."""

    def __init__(self, script, address="127.0.0.1"):
        super().__init__(address)
        self.script, self.bodies, self.headers = script, [], []

    def respond(self, request, body):
        self.bodies += [json.loads(body)] if body else []
        self.headers.append(request.headers)
        answer = self.script(request.path, json.loads(body or "null"))
        if isinstance(answer, tuple):
            return answer
        return 200, {"Content-Type": "application/json"}, json.dumps(answer).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.respond(self, sent)
        with suppress(ConnectionError):  # the caller may have timed out
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
