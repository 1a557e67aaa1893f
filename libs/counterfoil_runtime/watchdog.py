"""Tells a slow statement from a PostgreSQL server that will never answer.

A frozen server keeps its connections open and enforces no time-out, and a limit on our side would
break migrations and lock waits. So while a statement is overdue, a second connection asks whether
the server still answers, and the statement is aborted only if it does not.
"""

import asyncio
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

log = logging.getLogger(__name__)

PATIENCE_SECONDS: float = 2
"""How long a statement runs before the first probe, and between probes."""
SILENCE_SECONDS = 8
"""How long the server has to answer a probe."""


class WatchedConnection(psycopg.AsyncConnection[Any]):
    watchdog: "Watchdog"

    async def wait(self, *args: Any, **options: Any) -> Any:
        """Every exchange with the server passes through here."""
        with self.watchdog.watching(self):
            return await super().wait(*args, **options)


class Watchdog:
    def __init__(self) -> None:
        self._login: dict[str, Any] = {}
        self._overdue: set[WatchedConnection] = set()
        self._probing: asyncio.Task[None] | None = None

    async def connect(self, **login: Any) -> WatchedConnection:
        self._login = login
        connection = await WatchedConnection.connect(**login)
        connection.watchdog = self
        return connection

    @contextmanager
    def watching(self, connection: WatchedConnection) -> Iterator[None]:
        timer = asyncio.get_running_loop().call_later(
            PATIENCE_SECONDS, self._mark_overdue, connection
        )
        try:
            yield
        finally:
            timer.cancel()
            self._overdue.discard(connection)

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])

    def _mark_overdue(self, connection: WatchedConnection) -> None:
        self._overdue.add(connection)
        if self._probing is None or self._probing.done():
            self._probing = asyncio.create_task(self._probe_while_overdue())

    async def _probe_while_overdue(self) -> None:
        while self._overdue:
            if await self._is_silent():
                log.warning("PostgreSQL is silent: aborting %d statements", len(self._overdue))
                for connection in self._overdue:
                    _abort(connection)
            await asyncio.sleep(PATIENCE_SECONDS)

    async def _is_silent(self) -> bool:
        """A refusal, such as for too many connections, is an answer."""
        login: dict[str, Any] = self._login | {
            "connect_timeout": SILENCE_SECONDS,
            "autocommit": True,
        }
        try:
            probe = await psycopg.AsyncConnection.connect(**login)
        except psycopg.Error as error:
            return isinstance(error, psycopg.errors.ConnectionTimeout)
        async with probe:
            # A pooler lets us in even when the server behind it is frozen.
            asking = asyncio.create_task(probe.execute("SELECT 1"))
            try:
                answered, _ = await asyncio.wait([asking], timeout=SILENCE_SECONDS)
            finally:
                if not asking.done():
                    _abort(probe)
                with suppress(psycopg.Error):
                    await asking
        return not answered


def _abort(connection: psycopg.AsyncConnection[Any]) -> None:
    """Shuts the socket, so its statement fails at once. Cancelling would wait for the server."""
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as end:
        end.shutdown(socket.SHUT_RDWR)
