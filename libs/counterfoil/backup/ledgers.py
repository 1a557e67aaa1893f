"""The ledgers, all at one moment: out through `pg_dump`, and back in through `psql`."""

import gzip
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO, Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from counterfoil.backup.folder import Manifest, to_disk
from counterfoil.stack.postgres import Postgres, role_of
from counterfoil.stack.server import StackError
from counterfoil_runtime.litter import BACKUP_LOCK

SILENCE_SECONDS = 60.0
"""After this long without a sign of life from a backup, the server ends its pause."""

# Inboxes and outboxes forget by age. However old the backup is, events that were on their way must
# be sent again, and those that were handled must still be known.
_STOP_AGEING = sql.SQL("""
UPDATE {schema}.inbox SET handled_at = handled_at + (now() - {then});
UPDATE {schema}.outbox SET published_at = published_at + (now() - {then});
""")


@contextmanager
def deletions_paused(postgres: Postgres) -> Iterator[datetime]:
    """Gives the time at which the pause began. It is a session's lock, and ends with it."""
    with _connect(postgres) as session:
        session.execute("SET lock_timeout = '5s'")
        session.execute(f"SET idle_session_timeout = {round(SILENCE_SECONDS * 1000)}")
        try:
            session.execute("SELECT pg_advisory_lock(%s)", [BACKUP_LOCK])
        except psycopg.errors.LockNotAvailable:
            raise StackError("Another backup is being taken. Wait for its end.") from None
        [(began,)] = session.execute("SELECT now()")
        ended = Event()

        def show_life() -> None:
            with suppress(psycopg.Error):
                while not ended.wait(SILENCE_SECONDS / 6):
                    session.execute("SELECT 1")

        Thread(target=show_life, daemon=True).start()
        try:
            yield began
        finally:
            ended.set()
        try:
            session.execute("SELECT 1")
        except psycopg.Error:
            raise StackError(
                "The backup lost its connection to PostgreSQL, so files may have been deleted "
                "before it had copied them. Take it again."
            ) from None


def in_use(postgres: Postgres) -> list[str]:
    """The services whose schemas hold something."""
    held = "SELECT DISTINCT nspname FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid"
    with _connect(postgres) as session:
        schemas = {name for (name,) in session.execute(held)}
    return [service for service in postgres.services if role_of(service) in schemas]


def dump(postgres: Postgres, services: Sequence[str], to: Path) -> None:
    options = ["--compress=gzip:1", "--encoding=UTF8", "--no-privileges", "--no-tablespaces"]
    options += [f"--schema={role_of(service)}" for service in services]
    with to.open("wb") as sink:
        with _tool(postgres, "pg_dump", options, stdout=sink):
            pass
        to_disk(sink)


def load(postgres: Postgres, manifest: Manifest, dumped: Path) -> None:
    """One transaction, whose COMMIT is the last thing sent: a restore that dies leaves nothing."""
    schemas = [sql.Identifier(role_of(service)) for service in manifest.services]
    begin = sql.SQL("BEGIN; DROP SCHEMA {} RESTRICT;\n").format(sql.SQL(", ").join(schemas))
    ending = [_STOP_AGEING.format(schema=schema, then=manifest.taken_at) for schema in schemas]
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with (
        gzip.open(dumped) as statements,
        _tool(postgres, "psql", options, stdout=subprocess.DEVNULL) as psql,
    ):
        psql.write(begin.as_bytes())
        shutil.copyfileobj(statements, psql)
        psql.write(sql.Composed([*ending, sql.SQL("COMMIT;\n")]).as_bytes())


@contextmanager
def _connect(postgres: Postgres) -> Iterator[psycopg.Connection[Any]]:
    try:
        with psycopg.connect(postgres.admin_url(), autocommit=True, connect_timeout=10) as session:
            yield session
    except psycopg.Error as error:
        raise StackError(f"PostgreSQL did not answer as it should: {error}") from None


@contextmanager
def _tool(
    postgres: Postgres, name: str, options: Sequence[str], stdout: IO[bytes] | int
) -> Iterator[IO[bytes]]:
    """Runs one of PostgreSQL's programs to its end. The block writes its input."""
    login: dict[str, Any] = conninfo_to_dict(postgres.admin_url())
    # Anyone on the machine can read a command line.
    secret = {"PGPASSWORD": login.pop("password")} if "password" in login else {}
    argv = [postgres.tool(name), "--no-password", f"--dbname={make_conninfo(**login)}", *options]
    with TemporaryFile() as said:
        process = subprocess.Popen(
            argv, env=os.environ | secret, stdin=subprocess.PIPE, stdout=stdout, stderr=said
        )
        assert process.stdin
        try:
            with suppress(BrokenPipeError), process.stdin:  # it has given up, and says why
                yield process.stdin
            process.wait()
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            said.seek(0)
            raise StackError(f"{name} failed: {said.read().decode(errors='replace').strip()}")
