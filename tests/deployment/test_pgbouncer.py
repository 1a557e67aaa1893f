import asyncio

import pytest
import sqlalchemy as sa

from counterfoil.backup.folder import Folder
from counterfoil.stack.state import StackState
from counterfoil_runtime.ledger import Ledger
from tests.support.own_servers import home_with
from tests.support.processes import frozen
from tests.support.stack import Stack

pytestmark = pytest.mark.long


@pytest.mark.parametrize("pool_mode", ["session", "transaction"])
def test_an_installation_runs_behind_pgbouncer(own, tmp_path, pool_mode):
    direct = own.database_url()
    own.sql(f"ALTER DATABASE {direct.rpartition('/')[2]} SET TimeZone = 'Asia/Shanghai'")
    with own.pgbouncer(pool_mode) as address:
        pooled = direct.replace(own.postgres.address(), address)
        with Stack(home_with(tmp_path / "home", database_url=pooled).path) as stack:
            assert "697.68" in stack.run("demo", cwd=tmp_path).stdout
            backup = stack.run("backup", tmp_path / "backup", check=False)

            for _ in range(20):  # past the point at which the driver would prepare a statement
                [job, *_] = stack.admin.http.get("/arr/jobs").raise_for_status().json()["items"]
                assert job["accepted_at"].endswith("Z")
            if pool_mode == "transaction":
                assert "own address" in backup.stderr
                as_told = {"COUNTERFOIL_DATABASE_URL": direct}
                stack.run("backup", tmp_path / "backup", environment=as_told)
            assert Folder(tmp_path / "backup").checked().objects
            assert "prepared statement" not in own.home.log("postgres").read_text()


async def test_a_statement_ends_when_the_server_behind_the_pooler_is_frozen(own):
    direct = own.database_url()
    [postgres] = [p.alive() for p in StackState.read(own.home).processes if p.name == "postgres"]
    with own.pgbouncer("transaction") as address:
        ledger = Ledger(direct.replace(own.postgres.address(), address), 1)
        await ledger.value(sa.select(1))
        with frozen(postgres), pytest.raises(sa.exc.OperationalError):
            await asyncio.wait_for(ledger.value(sa.select(1)), 60)

        assert await ledger.value(sa.select(1)) == 1
        await ledger.close()
