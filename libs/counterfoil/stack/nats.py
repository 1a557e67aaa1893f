"""NATS with JetStream, and a user for each service that may send only what the contracts say."""

import json
import socket
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from counterfoil.home import Home, write_private
from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import nats_server
from counterfoil.stack.server import NotReady, Program, Server
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Message
from counterfoil_runtime.grants import grants_of


class Nats(Server):
    name = "nats"
    setting = "COUNTERFOIL_NATS_URL"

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
        jetstream = {"store_dir": str(data)} | ({"sync_interval": "always"} if can_sync else {})
        config = {
            "listen": listen,
            "jetstream": jetstream,
            "authorization": {"users": self.users()},
        }
        return json.dumps(config, indent=2, ensure_ascii=False)

    def program(self) -> Program:
        listen, data = f"127.0.0.1:{reserve(self.home, self.name)}", self.home.folder("data")
        file = self.home.folder("config") / "nats.conf"
        write_private(file, self.config(listen, data / "nats", can_sync=version() >= (2, 10)))
        return Program(self.name, [str(nats_server()), "--config", str(file)])

    def provision(self) -> None:
        if self.own_cluster:
            return  # its users come from its own configuration, and the services keep trying
        host, _, port = self.address().partition(":")
        try:
            socket.create_connection((host, int(port)), 2).close()
        except OSError as error:
            raise NotReady(str(error)) from None

    def url_for(self, service: str) -> str:
        urls = self.own_cluster or f"nats://{self.address()}"
        login = f"{service}:{self.home.secret(self.name, service)}"
        return ",".join(
            (url if url.username else url._replace(netloc=f"{login}@{url.netloc}")).geturl()
            for url in map(urlsplit, urls.split(","))
        )


def version() -> tuple[int, ...]:
    said = subprocess.check_output([nats_server(), "--version"], text=True)
    return tuple(map(int, said.rpartition("v")[2].split(".")[:2]))
