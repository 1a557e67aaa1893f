"""The servers as docker-compose.yml runs them, and the configuration files of each container.

A container mounts only its own folder of these files, so it sees only its own credentials.
"""

from collections.abc import Iterator
from pathlib import Path

from counterfoil.home import Home, write_private
from counterfoil.stack import postgres
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.server import Server
from counterfoil.stack.supervisor import Supervisor
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.discovery import installed_services

PORTS = {"postgres": 5432, "nats": 4222, "s3": 3900, "s3-rpc": 3901, "s3-admin": 3903}
_DATA = Path("/data")


class _InContainer(Server):
    def address(self, listener: str | None = None) -> str:
        return f"{self.name}:{PORTS[listener or self.name]}"


class _Postgres(_InContainer, postgres.Postgres):
    def role_of(self, service: str) -> str:
        """The `setup` container has no network, so it can't ask who owns a schema."""
        return self._new_role(service)


class _Nats(_InContainer, Nats): ...


class _Garage(_InContainer, Garage): ...


def write_files(home: Home, folder: Path) -> None:
    """Safe to repeat: the secrets derive from the home's seed, and the grants from this release."""
    for container, name, text in _files(home):
        (folder / container).mkdir(parents=True, exist_ok=True)
        # Each image runs as a different user, so the mounts protect these files, not their mode.
        write_private(file := folder / container / name, text)
        file.chmod(0o644)


def provision(home: Home) -> None:
    Supervisor(home, _servers(home)).provision()


def _servers(home: Home) -> tuple[_Postgres, _Nats, _Garage]:
    services = installed_services()
    return _Postgres(home, services), _Nats(home, services), _Garage(home, services)


def _files(home: Home) -> Iterator[tuple[str, str, str]]:
    database, nats, s3 = servers = _servers(home)
    yield database.name, "password", home.secret(database.name)
    yield database.name, "initdb-options", postgres.INITDB_OPTIONS
    yield database.name, "postgresql.conf", _lines(postgres.SETTINGS | {"listen_addresses": "*"})
    yield nats.name, "nats.conf", nats.config(f"0.0.0.0:{PORTS['nats']}", _DATA)
    yield s3.name, "garage.toml", s3.config("0.0.0.0", PORTS, _DATA)
    yield "grafana", "password", home.secret("grafana")[:32]
    yield "cli", "admin.key", home.admin_key()
    for service in installed_services():
        credentials = {server.setting: server.url_for(service) for server in servers}
        if service == GATEWAY:
            credentials["COUNTERFOIL_ADMIN_KEY_SHA256"] = home.admin_key_sha256()
        yield service, "credentials.env", _lines(credentials)


def _lines(settings: dict[str, str]) -> str:
    return "".join(f"{name}='{value}'\n" for name, value in settings.items())
