"""Brings a schema up to date. The runtime, the service and each plug-in has its own history."""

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


RUNTIME_HISTORY = MigrationHistory(
    tables.metadata, Path(__file__).parent / "migrations", "runtime_version"
)


async def migrate(ledger: Ledger, *histories: MigrationHistory) -> None:
    """Applies the runtime's history and then these, in one transaction. Replicas take turns."""
    async with ledger.engine.begin() as connection:
        schema = sa.func.hashtext(sa.func.current_schema())
        await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(schema)))
        for history in (RUNTIME_HISTORY, *histories):
            await connection.run_sync(history.upgrade)
