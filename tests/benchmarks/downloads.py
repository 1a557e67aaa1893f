"""Downloads through the gateway beside nginx, which must be installed.

    python -m tests.benchmarks.downloads

The gateway authenticates, asks the store and records the delivery each time. nginx only sends.
"""

import os
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from tests.support.programs import needed
from tests.support.stack import UNLIMITED, Stack
from tests.support.waiting import eventually

MIB = 1024**2
LARGE, SMALL = 32 * MIB, 100 * 1024
ROUNDS, AT_ONCE, CLIENTS = 40, 20, 8

NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:%d; root .; }
}"""


class Connection:
    """A minimal HTTP client, so that the client's own cost is negligible."""

    def __init__(self, port, key=""):
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._key, self._buffer = key, bytearray(MIB)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()

    def get(self, path):
        """Returns the seconds that the request took."""
        began = time.perf_counter()
        request = f"GET {path} HTTP/1.1\r\nHost: a\r\nX-API-Key: {self._key}\r\n\r\n"
        self._socket.sendall(request.encode())
        head, _, body = self._socket.recv(4096).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        left = int(re.search(rb"(?i)content-length: (\d+)", head)[1]) - len(body)
        while left:
            received = self._socket.recv_into(self._buffer)
            assert received, "the body ended early"
            left -= received
        return time.perf_counter() - began


@contextmanager
def nginx(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX % port)
    program = needed("nginx")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((folder / "nginx.pid").exists)
            yield port
        finally:
            process.terminate()


def once(port, key, path):
    with Connection(port, key) as connection:
        return connection.get(path)


def per_second(port, key, path, seconds=4):
    def client(_):
        count, end = 0, time.perf_counter() + seconds
        with Connection(port, key) as connection:
            while time.perf_counter() < end:
                connection.get(path)
                count += 1
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / seconds


def added_memory(process, port, key, paths):
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(len(paths)) as pool:
        downloads = [pool.submit(once, port, key, path) for path in paths]
        while wait(downloads, 0.005).not_done:
            peak = max(peak, process.memory_info().rss)
    assert all(download.result() for download in downloads)
    return peak - before


def main(stack, folder, nginx_port):
    user, port = stack.user(), httpx.URL(stack.url).port

    def saved(name, size):
        (folder / name).write_bytes(os.urandom(size))
        return user.client.files.upload(folder / name)

    large = [saved("large", LARGE) for _ in range(AT_ONCE + 1)]
    small, link = saved("small", SMALL), large[0].download_url

    first = once(port, user.key, link)
    with Connection(port, user.key) as ours, Connection(nginx_port) as theirs:
        times = [(ours.get(link), theirs.get("/large")) for _ in range(ROUNDS)]
    assert len(list(user.client.files.deliveries(large[0].artifact_id))) == ROUNDS + 1
    gateway, plain = map(median, zip(*times, strict=True))
    print(f"32 MiB: gateway {gateway * 1e3:.1f} ms, nginx {plain * 1e3:.1f} ms")
    print(
        f"  {plain / gateway:.2f} of nginx's throughput; the first, from S3: {first * 1e3:.0f} ms"
    )

    process = psutil.Process(stack.pid("download-gateway"))
    added = added_memory(process, port, user.key, [file.download_url for file in large[1:]])
    print(f"{AT_ONCE} different files at once, none cached: the gateway grew {added / MIB:.0f} MiB")

    ours, theirs = (
        per_second(port, user.key, small.download_url),
        per_second(nginx_port, "", "/small"),
    )
    print(f"100 KiB, {CLIENTS} clients: gateway {ours:,.0f}/s, nginx {theirs:,.0f}/s")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as home,
        TemporaryDirectory() as files,
        Stack(Path(home), UNLIMITED) as stack,
        nginx(Path(files)) as nginx_port,
    ):
        main(stack, Path(files), nginx_port)
