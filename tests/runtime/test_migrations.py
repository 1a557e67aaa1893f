"""A plug-in's migration history, beside the service's own."""

from dataclasses import replace

import pytest
import sqlalchemy as sa

from counterfoil_runtime.ledger import Ledger
from counterfoil_runtime.migrate import MigrationHistory, NewerLedger, migrate
from counterfoil_runtime.service import Plugin
from tests.runtime.shop.contracts import SHOP
from tests.runtime.shop.services import Script, service

SHOP_SERVICE = service(SHOP, Script())

MIGRATION = """
from alembic import op

revision, down_revision = {revision!r}, {previous!r}


def upgrade():
    op.execute({statement!r})
"""


@pytest.fixture
def plugin(tmp_path_factory):
    """Makes a history with one migration for each statement."""

    def history(name, *statements):
        folder, previous = tmp_path_factory.mktemp(name), None
        for number, statement in enumerate(statements, 1):
            revision = f"{number:04}"
            script = MIGRATION.format(revision=revision, previous=previous, statement=statement)
            (folder / f"v{revision}.py").write_text(script)
            previous = revision
        return MigrationHistory(sa.MetaData(), folder, f"skill_{name}_version")

    return history


@pytest.fixture
async def ledger(servers):
    ledger = Ledger(servers.environment_of(SHOP)["COUNTERFOIL_DATABASE_URL"], connections=1)
    yield ledger
    await ledger.close()


async def test_a_plugin_is_migrated_after_its_service_and_keeps_its_own_version(ledger, plugin):
    first = "CREATE TABLE gifts (LIKE entries)"
    await migrate(ledger, SHOP_SERVICE.history, plugin("gifts", first), plugin("tableless"))
    await migrate(
        ledger, SHOP_SERVICE.history, plugin("gifts", first, "ALTER TABLE gifts ADD x int")
    )

    assert await ledger.values(sa.text("SELECT x FROM gifts")) == []
    assert await ledger.values(sa.text("TABLE skill_gifts_version")) == ["0002"]
    assert await ledger.values(sa.text("TABLE service_version")) == ["0001"]


async def test_one_failed_migration_undoes_every_history(ledger, plugin):
    sound, broken = plugin("sound", "CREATE TABLE sound ()"), plugin("broken", "TABLE missing")
    with pytest.raises(sa.exc.ProgrammingError):
        await migrate(ledger, SHOP_SERVICE.history, sound, broken)

    assert await ledger.value(sa.text("SELECT to_regclass('sound')")) is None


async def test_a_plugin_that_fails_is_undone_alone(ledger, plugin):
    half = plugin("half", "CREATE TABLE half ()", "TABLE missing")
    lagging = plugin("lagging")
    sa.Table("never_made", lagging.metadata, sa.Column("id", sa.Integer))
    whole = plugin("whole", "CREATE TABLE whole ()")

    failures = await migrate(ledger, SHOP_SERVICE.history, plugins=[half, lagging, whole])

    assert failures.keys() == {half, lagging}
    assert failures[half] == 'UndefinedTable: relation "missing" does not exist'
    assert "no migration makes never_made.id" in failures[lagging]
    assert await ledger.value(sa.text("SELECT to_regclass('half')")) is None
    assert await ledger.value(sa.text("SELECT to_regclass('whole')")) is not None


async def test_a_plugin_that_a_later_release_has_migrated_is_refused(ledger, plugin):
    await migrate(ledger, plugin("later", "SELECT 1", "SELECT 2"))

    with pytest.raises(NewerLedger):
        await migrate(ledger, plugin("later", "SELECT 1"))


def test_two_histories_cannot_share_a_version_table(plugin):
    with pytest.raises(ValueError, match="share a version table"):
        replace(SHOP_SERVICE, plugins=[Plugin("twin", plugin("twin"))] * 2)
