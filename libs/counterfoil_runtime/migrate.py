"""Brings a schema up to date. The runtime, the service and each plug-in has its own history."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.runtime.migration import MigrationContext, RevisionStep
from alembic.script import ScriptDirectory

from counterfoil_runtime import tables
from counterfoil_runtime.ledger import Ledger


class NewerLedger(Exception):
    def __init__(self) -> None:
        super().__init__(
            "A later release has migrated this ledger, and this one can't run on it. "
            "Install the later release, or restore a backup that this one took."
        )


class MissingMigration(Exception):
    pass


@dataclass(frozen=True)
class MigrationHistory:
    metadata: sa.MetaData
    folder: Path
    version_table: str = "service_version"

    def scripts(self) -> ScriptDirectory:
        return ScriptDirectory(self.folder, version_locations=[self.folder])

    def upgrade(self, connection: sa.Connection) -> None:
        scripts = self.scripts()
        known = [script.revision for script in scripts.walk_revisions()]

        def steps(current: tuple[str, ...], _: MigrationContext) -> list[RevisionStep]:
            if not set(current) <= set(known):
                raise NewerLedger
            pending = scripts.iterate_revisions("head", current or "base")
            return [RevisionStep(scripts.revision_map, s, True) for s in reversed(list(pending))]

        with EnvironmentContext(Config(), scripts, fn=steps) as environment:
            environment.configure(
                connection, version_table=self.version_table, target_metadata=self.metadata
            )
            environment.run_migrations()

    def require_declared_columns(self, connection: sa.Connection) -> None:
        listed = sa.text(
            "SELECT table_name || '.' || column_name FROM information_schema.columns "
            "WHERE table_schema = current_schema()"
        )
        declared = {f"{t.name}.{c.name}" for t in self.metadata.tables.values() for c in t.columns}
        if missing := sorted(declared - set(connection.scalars(listed))):
            raise MissingMigration(
                f"no migration makes {', '.join(missing[:5])}. "
                "`counterfoil skills migration` writes one."
            )


RUNTIME_HISTORY = MigrationHistory(
    tables.metadata, Path(__file__).parent / "migrations", "runtime_version"
)


async def migrate(
    ledger: Ledger, *histories: MigrationHistory, plugins: Iterable[MigrationHistory] = ()
) -> dict[MigrationHistory, str]:
    """Applies the runtime's history and then these, in one transaction. Replicas take turns.

    A plug-in's history that fails is undone alone. The result says why each of those failed.
    """
    failures = {}
    async with ledger.engine.begin() as connection:
        schema = sa.func.hashtext(sa.func.current_schema())
        await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(schema)))
        for history in (RUNTIME_HISTORY, *histories):
            await connection.run_sync(history.upgrade)
        for history in plugins:
            try:
                async with connection.begin_nested():
                    await connection.run_sync(history.upgrade)
                    await connection.run_sync(history.require_declared_columns)
            except Exception as error:
                if connection.invalidated:  # which is no fault of the plug-in's
                    raise
                failures[history] = first_line(error)
    return failures


def first_line(error: Exception) -> str:
    """Without PostgreSQL's details, which may quote a row."""
    cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
    said = str(cause).partition("\n")[0]
    return f"{type(cause).__name__}: {said}"
