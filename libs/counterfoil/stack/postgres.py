"""PostgreSQL, with a role and a schema for each service."""

import os
import shutil
import signal
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from psycopg import pq, sql
from psycopg.conninfo import make_conninfo

from counterfoil.home import write_private
from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import from_conda_forge
from counterfoil.stack.server import NotReady, Program, Server, StackError

_NOBODY = 65534
_WAYS_NOT_TO_BE_ROOT = (
    f"unshare --user --map-user={_NOBODY} --map-group={_NOBODY}",
    f"setpriv --reuid={_NOBODY} --regid={_NOBODY} --clear-groups"
    " --inh-caps=+dac_override --ambient-caps=+dac_override",
)
INITDB_OPTIONS = (
    "--username=postgres --auth=scram-sha-256 --encoding=UTF8 --locale=C"
    " --locale-provider=builtin --builtin-locale=C.UTF-8"
)
SETTINGS = {
    "max_connections": "300",
    "jit": "off",
    # By default an error's log entry quotes the statement and the row, guests' names included.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class Postgres(Server):
    name = "postgres"
    setting = "COUNTERFOIL_DATABASE_URL"

    def install(self) -> None:
        self.tool("postgres")

    def tool(self, name: str) -> str:
        return str(from_conda_forge("postgresql", 18) / name)

    def program(self) -> Program:
        data = self.home.folder("data") / "postgres"
        if not data.exists():
            self._initialise(data)
        settings = SETTINGS | {"listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        settings["port"] = str(reserve(self.home, self.name))
        options = [f"--{name}={value}" for name, value in settings.items()]
        argv = [*_not_as_root(), self.tool("postgres"), "-D", str(data), *options]
        return Program(self.name, argv, stop_signal=signal.SIGINT)

    def provision(self) -> None:
        login = make_conninfo(self.admin_url(), connect_timeout=5)
        is_up = self.own_cluster and pq.PGconn.ping(login.encode()) == pq.Ping.OK
        try:
            connection = psycopg.connect(login)
        except psycopg.OperationalError as error:
            if is_up:  # so waiting would not help
                raise StackError(f"PostgreSQL refused {self.setting}: {error}") from None
            raise NotReady(str(error)) from None
        with connection:
            roles = {name for (name,) in connection.execute("SELECT rolname FROM pg_roles")}
            for service in self.services:
                role = role_of(service)
                statements = sql.SQL(
                    "{verb} ROLE {role} LOGIN PASSWORD {password};"
                    "GRANT {role} TO CURRENT_USER;"
                    "CREATE SCHEMA IF NOT EXISTS {role} AUTHORIZATION {role};"
                    "ALTER ROLE {role} SET search_path = {role}"
                ).format(
                    verb=sql.SQL("ALTER" if role in roles else "CREATE"),
                    role=sql.Identifier(role),
                    password=self.home.secret(self.name, service),
                )
                try:
                    connection.execute(statements)
                except psycopg.errors.InsufficientPrivilege as error:
                    raise StackError(
                        f"The user in {self.setting} can't create roles and schemas: {error}"
                    ) from None

    def admin_url(self) -> str:
        return self.own_cluster or (
            f"postgresql://postgres:{self.home.secret(self.name)}@{self.address()}/postgres"
        )

    def url_for(self, service: str) -> str:
        url = urlsplit(self.admin_url())
        login = f"{role_of(service)}:{self.home.secret(self.name, service)}"
        return url._replace(netloc=f"{login}@{url.netloc.rpartition('@')[2]}").geturl()

    def _initialise(self, data: Path) -> None:
        draft, password = data.with_suffix(".new"), self.home.folder("config") / "postgres.password"
        shutil.rmtree(draft, ignore_errors=True)
        write_private(password, self.home.secret(self.name))
        options = [*INITDB_OPTIONS.split(), f"--pwfile={password}"]
        made = subprocess.run(
            [*_not_as_root(), self.tool("initdb"), *options, draft],
            capture_output=True,
            text=True,
            check=False,
        )
        password.unlink()
        if made.returncode:
            raise StackError(f"PostgreSQL could not set up {data}: {made.stderr.strip()}")
        draft.rename(data)


def role_of(service: str) -> str:
    """The name of the service's role, and of its schema."""
    return service.replace("-", "_")


@cache
def _not_as_root() -> list[str]:
    """PostgreSQL refuses root, and `nobody` can't enter the home. This is no privilege boundary."""
    if os.geteuid() != 0:
        return []
    for prefix in map(str.split, _WAYS_NOT_TO_BE_ROOT):
        if shutil.which(prefix[0]):
            trial = subprocess.run([*prefix, "true"], capture_output=True, check=False)
            if trial.returncode == 0:
                return prefix
    raise StackError(
        "PostgreSQL refuses to run as root, and neither unshare nor setpriv works here. "
        "Run Counterfoil as an ordinary user."
    )
