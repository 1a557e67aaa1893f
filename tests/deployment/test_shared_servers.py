"""Several installations that name the same servers."""

import asyncio
import shutil
import subprocess
from contextlib import contextmanager
from io import BytesIO
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4

import nats
import psycopg
import pytest
from dotenv import dotenv_values

from counterfoil.backup.folder import Folder
from counterfoil.backup.recovery import restore
from counterfoil.backup.snapshot import take_backup
from counterfoil.home import Home
from counterfoil.stack import containers
from counterfoil.stack.ports import reserve
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.programs import nats_server
from counterfoil.stack.server import StackError
from counterfoil.stack.supervisor import Supervisor, servers_of
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.objects import s3_client
from counterfoil_runtime.subjects import stream_of
from tests.support.own_servers import home_with
from tests.support.stack import Stack
from tests.support.waiting import eventually, listens

pytestmark = pytest.mark.long

SERVICES = installed_services()
TABLES = """CREATE TABLE keys (sha256 text);
    CREATE TABLE inbox (handled_at timestamptz); CREATE TABLE outbox (published_at timestamptz)"""


def provision(home):
    """What `up` does to the user's own servers."""
    Supervisor(home, [server for server in servers_of(home) if server.external_url]).provision()


def connect(home, service="download-gateway"):
    return psycopg.connect(Postgres(home, SERVICES).url_for(service), autocommit=True)


def installed(home, key="a key"):
    provision(home)
    for service in SERVICES:
        with connect(home, service) as ledger:
            ledger.execute(TABLES).execute("INSERT INTO keys VALUES (%s)", [key])
    return home


def keys_of(home):
    with connect(home) as ledger:
        return [key for (key,) in ledger.execute("SELECT sha256 FROM keys")]


def installed_with_plain_roles(home):
    """As release 0.1.0 leaves a cluster: every installation has the same roles, and no mark."""
    with psycopg.connect(Postgres(home, SERVICES).admin_url()) as admin:
        roles = {name for (name,) in admin.execute("SELECT rolname FROM pg_roles")}
        for service in SERVICES:
            role = service.replace("-", "_")
            admin.execute(
                f"{'ALTER' if role in roles else 'CREATE'} ROLE {role} LOGIN"
                f" PASSWORD '{home.secret('postgres', service)}'; GRANT {role} TO CURRENT_USER;"
                f"CREATE SCHEMA {role} AUTHORIZATION {role}; SET ROLE {role}; {TABLES};"
                f"INSERT INTO keys VALUES ('{home.admin_key_sha256()}'); RESET ROLE"
            )
    return home


@pytest.fixture
def database(own):
    """Makes databases, and drops them afterwards, since a cluster's roles outlast a test."""
    urls = []
    yield lambda: urls.append(own.database_url()) or urls[-1]
    for url in urls:
        own.sql(f"DROP DATABASE {urlsplit(url).path[1:]} WITH (FORCE)")


def buckets(own):
    return {"s3_url": own.s3_url(), "bucket_prefix": uuid4().hex[:8]}


def store_a_file(s3_url, bucket_prefix):
    s3_client(s3_url).put_object(f"{bucket_prefix}-artifact-store", "file", BytesIO(b"1"), 1)


@contextmanager
def bus_without_users(home):
    port = reserve(home, "open bus")
    options = ["--addr=127.0.0.1", f"--port={port}", "--js", f"--store_dir={home.folder('bus')}"]
    with subprocess.Popen([nats_server(), *options], stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: listens(port))
            yield f"nats://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.mark.parametrize("same_seed", [False, True])
def test_a_second_installation_on_a_cluster_has_roles_of_its_own(database, tmp_path, same_seed):
    first = installed(home_with(tmp_path / "first", database_url=database()), "first")
    second = home_with(tmp_path / "second", database_url=database())
    if same_seed:
        shutil.copy(first.path / "config" / "seed", second.folder("config"))

    installed(second, "second")

    assert (keys_of(first), keys_of(second)) == (["first"], ["second"])
    with connect(first) as ours, connect(second) as theirs:
        assert ours.info.user != theirs.info.user


def test_a_restore_drill_on_the_same_cluster_leaves_the_first_alone(own, database, tmp_path):
    row = "ALTER TABLE download_gateway.keys OWNER TO someone;"  # text that a user stored
    live = installed(home_with(tmp_path / "live", database_url=database(), **buckets(own)), row)
    take_backup(live, backup := Folder(tmp_path / "backup"))
    drill = home_with(tmp_path / "drill", database_url=database(), **buckets(own))

    restore(drill, backup)

    stranger = home_with(tmp_path / "stranger", database_url=Postgres(drill, []).admin_url())
    with pytest.raises(StackError, match=f"belongs to .*{drill.path}"):
        provision(stranger)
    provision(drill)
    assert keys_of(live) == keys_of(drill) == [row]


def test_a_restore_drill_keeps_out_of_the_live_buckets(own, database, tmp_path):
    shared = buckets(own)
    live = installed(home_with(tmp_path / "live", database_url=database(), **shared))
    store_a_file(**shared)
    take_backup(live, backup := Folder(tmp_path / "backup"))

    with pytest.raises(StackError, match=f"COUNTERFOIL_S3_URL belongs to .*{live.path}"):
        restore(home_with(tmp_path / "drill", database_url=database(), **shared), backup)
    assert [entry.key for entry in backup.entries()] == ["file"]


@pytest.mark.parametrize("second_is", ["new", "a copy"])
def test_a_database_has_one_home_until_another_adopts_it(database, tmp_path, second_is):
    first = installed(home_with(tmp_path / "first", database_url=(url := database())))
    second = home_with(tmp_path / "second", database_url=url)
    if second_is == "a copy":
        shutil.copytree(first.path, second.path, dirs_exist_ok=True)

    with pytest.raises(StackError, match=f"COUNTERFOIL_DATABASE_URL belongs to .*{first.path}"):
        provision(second)
    assert keys_of(first) == ["a key"]

    Stack(second.path).run("adopt")

    provision(second)
    assert keys_of(second) == ["a key"]
    with pytest.raises(StackError, match=f"belongs to .*{second.path}"):
        provision(first)


def test_an_upgraded_home_keeps_its_roles_and_lets_no_stranger_in(database, tmp_path):
    home = installed_with_plain_roles(home_with(tmp_path / "old", database_url=(url := database())))
    keys = [home.admin_key_sha256()]
    home.admin_key_file.unlink()  # its passwords are proof enough

    with pytest.raises(StackError, match="belongs to another installation"):
        provision(home_with(tmp_path / "stranger", database_url=url))
    provision(home)

    assert keys_of(home) == keys
    with connect(home) as ledger:
        assert ledger.info.user == "download_gateway"


def test_an_administrators_table_in_a_schema_changes_no_role(database, tmp_path):
    home = installed_with_plain_roles(home_with(tmp_path, database_url=database()))
    with psycopg.connect(Postgres(home, SERVICES).admin_url()) as admin:
        admin.execute("DROP TABLE arr_ingest.keys, arr_ingest.inbox, arr_ingest.outbox")
        admin.execute("CREATE TABLE arr_ingest.a_copy ()")
        admin.execute("SET ROLE arr_ingest; CREATE TABLE arr_ingest.runtime_version ()")

    provision(home)

    with connect(home, "arr-ingest") as ledger:
        assert ledger.execute("SELECT FROM runtime_version").fetchall() == []


def test_the_upgrade_separates_installations_that_locked_each_other_out(database, tmp_path):
    homes = [home_with(tmp_path / name, database_url=database()) for name in ("locked", "last")]
    for step in (installed_with_plain_roles, provision):
        for home in homes:
            step(home)

    for home in homes:
        assert keys_of(home) == [home.admin_key_sha256()]


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://{host}/{database}?user=dba&password=p%40ss%20word",
        "postgres://{host}?dbname={database}&%75ser=dba&password=p%40ss%20word&sslmode=disable",
        "postgresql://dba@{host}/{database}?password=p%40ss%20word&options=-c%20role%3Ddba",
    ],
)
def test_no_service_connects_as_the_administrator(own, database, tmp_path, form):
    url = form.format(host=own.postgres.address(), database=urlsplit(database()).path[1:])
    provision(home := home_with(tmp_path, database_url=url))

    assert "ss%20word" not in Postgres(home, SERVICES).url_for("arr-ingest")
    with connect(home, "arr-ingest") as ledger:
        [(user, schema)] = ledger.execute("SELECT current_user, current_schema")
    assert (user[:10], schema) == ("arr_ingest", "arr_ingest")


def test_compose_hands_out_the_roles_that_it_sets_up_later(database, tmp_path):
    home = installed_with_plain_roles(home_with(tmp_path / "home", database_url=database()))

    with patch.object(psycopg, "connect", side_effect=AssertionError("`setup` has no network")):
        containers.write_files(home, tmp_path)
    containers._servers(home)[0].provision()

    handed_out = dotenv_values(tmp_path / "arr-ingest" / "credentials.env")
    with psycopg.connect(handed_out["COUNTERFOIL_DATABASE_URL"]) as ledger:
        assert ledger.execute("SELECT * FROM keys").fetchall() == [(home.admin_key_sha256(),)]


def test_buckets_have_one_home(own, database, tmp_path):
    shared = buckets(own)
    first = installed(home_with(tmp_path / "first", database_url=database(), **shared))

    with pytest.raises(StackError, match=f"COUNTERFOIL_S3_URL belongs to .*{first.path}"):
        provision(home_with(tmp_path / "second", database_url=database(), **shared))
    provision(first)


def test_stored_files_are_not_given_to_an_empty_database(own, database, tmp_path):
    """Its hourly cleanup would delete them all."""
    shared = buckets(own)
    installed(home_with(tmp_path, database_url=database(), **shared))
    store_a_file(**shared)

    with pytest.raises(StackError, match=r"COUNTERFOIL_S3_URL holds data.*no ledgers"):
        provision(home_with(tmp_path, database_url=database(), **shared))


def test_a_bus_has_one_home(database, tmp_path):
    async def make_a_stream(url):
        async with await nats.connect(url) as connection:
            stream = {"name": stream_of("orchestrator"), "description": "An administrator's note"}
            await connection.jetstream().add_stream(**stream)

    with bus_without_users(Home(tmp_path / "bus")) as url:
        first = installed(home_with(tmp_path / "first", database_url=database(), nats_url=url))
        second = installed(home_with(tmp_path / "second", database_url=database(), nats_url=url))
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(make_a_stream(url))

        with pytest.raises(StackError, match=r"COUNTERFOIL_NATS_URL holds data.*no ledgers"):
            provision(home_with(tmp_path / "new", database_url=database(), nats_url=url))
        provision(first)
        with pytest.raises(StackError, match=f"COUNTERFOIL_NATS_URL belongs to .*{first.path}"):
            provision(second)
