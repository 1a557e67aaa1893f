"""A PostgreSQL for a moment's use: the one that Counterfoil installs, in a temporary folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from counterfoil.home import Home
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.supervisor import Supervisor

_SCHEMA = "scratch"


@dataclass(frozen=True)
class ScratchDatabase:
    postgres: Postgres

    def empty_schema(self) -> str:
        """Deletes all that is in the schema, and returns its URL."""
        with psycopg.connect(self.postgres.admin_url()) as session:
            session.execute(f"DROP SCHEMA {_SCHEMA} CASCADE")
            session.execute(f"CREATE SCHEMA AUTHORIZATION {_SCHEMA}")
        return self.postgres.url_for(_SCHEMA)


@contextmanager
def scratch_database() -> Iterator[ScratchDatabase]:
    with TemporaryDirectory() as folder:
        postgres = Postgres(Home(Path(folder)), [_SCHEMA])
        postgres.external_url = None  # COUNTERFOIL_DATABASE_URL may name the live one
        with Supervisor(postgres.home, [postgres]).servers_running():
            yield ScratchDatabase(postgres)
