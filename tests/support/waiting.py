"""Waits for something to become true. The time limits are generous: they measure nothing."""

import asyncio
import inspect
import socket
import time

import httpx

SECONDS = 60


def eventually(check, seconds=SECONDS):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(check).strip()}"
        time.sleep(0.05)
    return value


async def soon(check, seconds=SECONDS):
    """`eventually` for async tests. `check` may be async too."""
    deadline = time.monotonic() + seconds
    while True:
        value = check()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(check).strip()}"
        await asyncio.sleep(0.05)


def listens(port):
    """It connects, since a try to bind could take the port from a server that is starting."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def answers(url):
    try:
        return httpx.get(url, timeout=20).is_success
    except httpx.TransportError:
        return False
