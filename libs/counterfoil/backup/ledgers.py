"""Dumps all ledgers in one snapshot with `pg_dump`, and loads them with `psql`."""

import gzip
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO, Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from counterfoil.backup.folder import Manifest, flush_to_disk
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.schemas import mark_statements, schema_of
from counterfoil.stack.server import StackError
from counterfoil_runtime.object_cleanup import BACKUP_LOCK

SILENCE_SECONDS = 60.0
"""If a backup sends nothing for this long, PostgreSQL ends its session and so its pause."""

# Inbox and outbox rows are deleted by age. However old the backup is, its unhandled events must be
# sent again, and its handled ones must be recognised as repeats.
_SHIFT_TIMESTAMPS = sql.SQL("""
UPDATE {schema}.inbox SET handled_at = handled_at + (now() - {then});
UPDATE {schema}.outbox SET published_at = published_at + (now() - {then});
""")
_OWNER = re.compile(rb"(?P<statement>ALTER [A-Z ]+ (?P<schema>[a-z]\w*)\b.* OWNER TO ).+;\n")


@contextmanager
def deletions_paused(postgres: Postgres) -> Iterator[datetime]:
    """Yields the time when the pause began. The pause is a lock, and ends with its session."""
    with _connect(postgres) as session:
        session.execute("SET lock_timeout = '5s'")
        session.execute(f"SET idle_session_timeout = {round(SILENCE_SECONDS * 1000)}")
        try:
            session.execute("SELECT pg_advisory_lock(%s)", [BACKUP_LOCK])
        except psycopg.errors.LockNotAvailable:
            raise StackError("Another backup is being taken. Wait for its end.") from None
        [(began,)] = session.execute("SELECT now()")
        ended = Event()

        def keep_alive() -> None:
            with suppress(psycopg.Error):
                while not ended.wait(SILENCE_SECONDS / 6):
                    session.execute("SELECT 1")

        Thread(target=keep_alive, daemon=True).start()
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


def require_sessions(postgres: Postgres) -> None:
    """The pause, `pg_dump` and `psql` each need a dedicated session."""
    with _connect(postgres) as one, _connect(postgres) as other:
        pids = [each.execute("SELECT pg_backend_pid()").fetchone() for each in (one, one, other)]
    if not pids[0] == pids[1] != pids[2]:
        raise StackError(
            f"{postgres.setting} names a pooler that shares sessions between its clients. "
            "For this command, set it to PostgreSQL's own address."
        )


def dump(postgres: Postgres, services: Sequence[str], to: Path) -> None:
    options = ["--compress=gzip:1", "--encoding=UTF8", "--no-privileges", "--no-tablespaces"]
    options += [f"--schema={schema_of(service)}" for service in services]
    with to.open("wb") as sink:
        with _tool(postgres, "pg_dump", options, stdout=sink):
            pass
        flush_to_disk(sink)


def load(postgres: Postgres, manifest: Manifest, dumped: Path) -> None:
    """Loads in one transaction and sends COMMIT last, so an interrupted restore leaves nothing."""
    schemas = [sql.Identifier(schema_of(service)) for service in manifest.services]
    begin = sql.SQL("BEGIN; DROP SCHEMA {} RESTRICT;\n").format(sql.SQL(", ").join(schemas))
    ending = [_SHIFT_TIMESTAMPS.format(schema=schema, then=manifest.taken_at) for schema in schemas]
    ending.append(mark_statements(manifest.services, postgres.mark))
    roles = {schema_of(service): postgres.role_of(service) for service in manifest.services}
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with (
        gzip.open(dumped) as statements,
        _tool(postgres, "psql", options, stdout=subprocess.DEVNULL) as psql,
    ):
        psql.write(begin.as_bytes())
        psql.writelines(_with_owners(statements, roles))
        psql.write(sql.Composed([*ending, sql.SQL("COMMIT;\n")]).as_bytes())


def _with_owners(dumped: Iterable[bytes], roles: Mapping[str, str]) -> Iterator[bytes]:
    """Replaces the dump's owners with this installation's `roles`, which are keyed by schema."""
    in_rows = False
    for line in dumped:
        if in_rows:
            in_rows = line != b"\\.\n"
        elif owned := _OWNER.fullmatch(line):
            yield owned["statement"] + f"{roles[owned['schema'].decode()]};\n".encode()
            continue
        else:
            in_rows = line.startswith(b"COPY ")
        yield line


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
    with TemporaryFile() as stderr:
        process = subprocess.Popen(
            argv, env=os.environ | secret, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr
        )
        assert process.stdin
        try:
            with suppress(BrokenPipeError), process.stdin:  # the tool has exited; see its stderr
                yield process.stdin
            process.wait()
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            stderr.seek(0)
            raise StackError(f"{name} failed: {stderr.read().decode(errors='replace').strip()}")
