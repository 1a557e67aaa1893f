"""PostgreSQL, with a role and a schema for each service."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import psycopg
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from counterfoil.home import write_private
from counterfoil.stack import schemas
from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import from_conda_forge
from counterfoil.stack.schemas import Schema, Session, schema_of
from counterfoil.stack.server import NotReady, ProcessSpec, Server, StackError

_PROVISION_LOCK = int.from_bytes(b"cfroles")
# In a URL's query, these would override the service's own login.
_LOGIN = ("user", "password", "passfile", "dbname", "options")
_NOBODY = 65534
_UNPRIVILEGED_WRAPPERS = (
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
    remedy = "Give each installation a database of its own."

    def install(self) -> None:
        self.tool("postgres")

    def tool(self, name: str) -> str:
        return str(from_conda_forge("postgresql", 18) / name)

    def program(self) -> ProcessSpec:
        data = self.home.folder("data") / "postgres"
        if not data.exists():
            self._initialise(data)
        settings = SETTINGS | {"listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        settings["port"] = str(reserve(self.home, self.name))
        options = [f"--{name}={value}" for name, value in settings.items()]
        argv = [*_unprivileged_prefix(), self.tool("postgres"), "-D", str(data), *options]
        return ProcessSpec(self.name, argv, stop_signal=signal.SIGINT)

    def provision(self) -> None:
        with self._session() as session:
            # Of two homes that start at once, the second must find the first one's mark.
            session.execute("SELECT pg_advisory_xact_lock(%s)", [_PROVISION_LOCK])
            self.refuse_another_owner()
            roles = {service: self.role_of(service) for service in self.services}
            found = schemas.existing(session, self.services)
            for service in self.services:
                role, password = roles[service], self._password(service)
                schemas.set_up(session, service, role, password, found.get(service))
            session.execute(schemas.mark_statements(self.services, self.mark))

    def owner(self) -> str | None:
        with self._session() as session:
            found = schemas.existing(session, self.services)
            if marks := [schema.mark for schema in found.values() if schema.mark]:
                return marks[0]
            if not any(schema.has_tables for schema in found.values()):
                return None
            # Release 0.1.0 wrote no marks.
            ours = self._knows_admin_key(session) or self._has_password(*found.popitem())
            return self.mark if ours else "another installation"

    def in_use(self) -> bool:
        return bool(self.services_with_ledgers())

    def services_with_ledgers(self) -> list[str]:
        with self._session() as session:
            found = schemas.existing(session, self.services)
        return [service for service, schema in found.items() if schema.has_tables]

    def write_mark(self) -> None:
        with self._session() as session:
            session.execute(
                schemas.mark_statements(schemas.existing(session, self.services), self.mark)
            )

    def admin_url(self) -> str:
        return self.external_url or (
            f"postgresql://postgres:{self.home.secret(self.name)}@{self.address()}/postgres"
        )

    def url_for(self, service: str) -> str:
        return self._url(self.role_of(service), self._password(service))

    def role_of(self, service: str) -> str:
        """The role that owns the service's schema, or a new one if another database uses it."""
        if self.external_url:
            with self._session() as session:
                found = schemas.existing(session, [service]).get(service)
            if found and found.owner_is_a_service and not found.owner_is_shared:
                return found.owner
        return self._new_role(service)

    def _new_role(self, service: str) -> str:
        if not self.external_url:
            return schema_of(service)
        return f"{schema_of(service)}_{self.home.secret(self.name, 'role', self._database())[:8]}"

    def _database(self) -> str:
        login = conninfo_to_dict(self.admin_url())
        return str(login.get("dbname") or login.get("user") or "")

    def _password(self, service: str) -> str:
        return self.home.secret(self.name, service)

    def _url(self, role: str, password: str) -> str:
        url = urlsplit(self.admin_url())
        kept = [p for p in url.query.split("&") if unquote(p.partition("=")[0]) not in _LOGIN]
        return url._replace(
            netloc=f"{role}:{password}@{url.netloc.rpartition('@')[2]}",
            path=f"/{quote(self._database(), safe='')}",
            query="&".join(kept),
        ).geturl()

    def _knows_admin_key(self, session: Session) -> bool:
        [(has_keys,)] = session.execute("SELECT to_regclass('download_gateway.keys') IS NOT NULL")
        if not (has_keys and self.home.admin_key_file.exists()):
            return False
        known = "SELECT 1 FROM download_gateway.keys WHERE sha256 = %s"
        return bool(session.execute(known, [self.home.admin_key_sha256()]).fetchone())

    def _has_password(self, service: str, schema: Schema) -> bool:
        def admits(password: str) -> bool:
            with suppress(psycopg.OperationalError):
                psycopg.connect(self._url(schema.owner, password), connect_timeout=5).close()
                return True
            return False

        # A cluster with `trust` authentication admits any password, which proves nothing.
        return admits(self._password(service)) and not admits("wrong")

    @contextmanager
    def _session(self) -> Iterator[Session]:
        """One transaction, as the administrator."""
        login = make_conninfo(self.admin_url(), connect_timeout=5)
        is_up = self.external_url and pq.PGconn.ping(login.encode()) == pq.Ping.OK
        try:
            session = psycopg.connect(login, prepare_threshold=None)  # it may be a pooler
        except psycopg.OperationalError as error:
            if is_up:  # so waiting would not help
                raise StackError(f"PostgreSQL refused {self.setting}: {error}") from None
            raise NotReady(f"PostgreSQL did not answer: {error}") from None
        try:
            with session:
                yield session
        except psycopg.errors.InsufficientPrivilege as error:
            raise StackError(
                f"The user in {self.setting} can't create roles and schemas: {error}"
            ) from None
        except psycopg.OperationalError as error:
            raise NotReady(f"PostgreSQL did not answer: {error}") from None

    def _initialise(self, data: Path) -> None:
        draft, password = data.with_suffix(".new"), self.home.folder("config") / "postgres.password"
        shutil.rmtree(draft, ignore_errors=True)
        write_private(password, self.home.secret(self.name))
        options = [*INITDB_OPTIONS.split(), f"--pwfile={password}"]
        made = subprocess.run(
            [*_unprivileged_prefix(), self.tool("initdb"), *options, draft],
            capture_output=True,
            text=True,
            check=False,
        )
        password.unlink()
        if made.returncode:
            raise StackError(f"PostgreSQL could not set up {data}: {made.stderr.strip()}")
        draft.rename(data)


@cache
def _unprivileged_prefix() -> list[str]:
    """A command prefix for root, whom PostgreSQL refuses. It is not a privilege boundary.

    Simply switching to `nobody` would not work, since that user can't enter the home.
    """
    if os.geteuid() != 0:
        return []
    for prefix in map(str.split, _UNPRIVILEGED_WRAPPERS):
        if shutil.which(prefix[0]):
            trial = subprocess.run([*prefix, "true"], capture_output=True, check=False)
            if trial.returncode == 0:
                return prefix
    raise StackError(
        "PostgreSQL refuses to run as root, and neither unshare nor setpriv works here. "
        "Run Counterfoil as an ordinary user."
    )
