"""NATS with JetStream, and a user for each service that may send only what the contracts say."""

import asyncio
import json
import socket
import subprocess
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import nats
import nats.errors
from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError, ServiceUnavailableError

from counterfoil.home import Home, write_private
from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import nats_server
from counterfoil.stack.server import MARK_PREFIX, NotReady, ProcessSpec, Server
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Message
from counterfoil_runtime.grants import grants_of
from counterfoil_runtime.subjects import inbox_of, stream_of

# NATS's default limit is a share of the disk space that is free when it starts.
_STORE_BYTES = 2**50


class Nats(Server):
    name = "nats"
    setting = "COUNTERFOIL_NATS_URL"
    remedy = "Give each installation a NATS server or account of its own."

    def __init__(
        self, home: Home, services: Sequence[str], messages: Collection[type[Message]] = ()
    ) -> None:
        super().__init__(home, services)
        self._messages = messages or catalogue()

    def install(self) -> None:
        nats_server()

    def users(self) -> list[dict[str, object]]:
        return [
            {
                "user": service,
                "password": self.home.secret(self.name, service),
                "permissions": grants_of(service, self.services, self._messages)._asdict(),
            }
            for service in self.services
        ]

    def config(self, listen: str, data: Path, *, can_sync: bool = True) -> str:
        jetstream = {"store_dir": str(data), "max_file_store": _STORE_BYTES}
        jetstream |= {"sync_interval": "always"} if can_sync else {}
        config = {
            "listen": listen,
            "jetstream": jetstream,
            "authorization": {"users": self.users()},
        }
        return json.dumps(config, indent=2, ensure_ascii=False)

    def program(self) -> ProcessSpec:
        listen, data = f"127.0.0.1:{reserve(self.home, self.name)}", self.home.folder("data")
        file = self.home.folder("config") / "nats.conf"
        write_private(file, self.config(listen, data / "nats", can_sync=version() >= (2, 10)))
        return ProcessSpec(self.name, [str(nats_server()), "--config", str(file)])

    def provision(self) -> None:
        if self.external_url:
            self.write_mark()  # its users come from its own configuration
            return
        host, _, port = self.address().partition(":")
        try:
            socket.create_connection((host, int(port)), 2).close()
        except OSError as error:
            raise NotReady(str(error)) from None

    def url_for(self, service: str) -> str:
        urls = self.external_url or f"nats://{self.address()}"
        login = f"{service}:{self.home.secret(self.name, service)}"
        return ",".join(
            (url if url.username else url._replace(netloc=f"{login}@{url.netloc}")).geturl()
            for url in map(urlsplit, urls.split(","))
        )

    def owner(self) -> str | None:
        descriptions = (stream.description or "" for stream in self.streams().values())
        return next((text for text in descriptions if text.startswith(MARK_PREFIX)), None)

    def in_use(self) -> bool:
        return bool(self.streams())

    def write_mark(self) -> None:
        """Marks the streams that exist. Each service creates its own."""

        async def describe(service: str, stream: StreamConfig) -> None:
            async with self._jetstream(service) as jetstream:
                await jetstream.update_stream(stream, description=self.mark)

        for service, stream in self.streams().items():
            if stream.description != self.mark:
                asyncio.run(describe(service, stream))

    def is_stuck(self) -> bool:
        """Whether it takes connections while JetStream does not answer, as after a failed write."""

        async def ask_twice(service: str) -> bool:
            async with self._jetstream(service) as jetstream:
                for _ in range(2):
                    with suppress(TimeoutError, ServiceUnavailableError):
                        with suppress(NotFoundError):
                            await jetstream.stream_info(stream_of(service))
                        return False
                return True

        try:
            return any(asyncio.run(ask_twice(service)) for service in self.services)
        except NotReady:
            return False

    def streams(self) -> dict[str, StreamConfig]:
        """Each service's stream, if it exists. Raises `NotReady`."""

        async def read() -> dict[str, StreamConfig]:
            found = {}
            for service in self.services:
                async with self._jetstream(service) as jetstream:
                    with suppress(NotFoundError):
                        found[service] = (await jetstream.stream_info(stream_of(service))).config
            return found

        return asyncio.run(read())

    @asynccontextmanager
    async def _jetstream(self, service: str) -> AsyncIterator[JetStreamContext]:
        causes: list[Exception] = []

        async def note(cause: Exception) -> None:
            causes.append(cause)

        try:
            async with await nats.connect(
                self.url_for(service).split(","),
                inbox_prefix=inbox_of(service),
                max_reconnect_attempts=1,
                reconnect_time_wait=1,
                error_cb=note,
            ) as connection:
                yield connection.jetstream()
        except (nats.errors.Error, OSError) as error:
            raise NotReady(
                f"NATS did not answer the user {service}: {(causes or [error])[-1]}. It needs "
                "JetStream, and the users that `counterfoil nats-users` prints for this home."
            ) from error


def version() -> tuple[int, ...]:
    printed = subprocess.check_output([nats_server(), "--version"], text=True)
    return tuple(map(int, printed.rpartition("v")[2].split(".")[:2]))
