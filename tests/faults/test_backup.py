"""One backup, taken under load at the worst moment, and what can be done with it."""

import shutil
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import psycopg
import pytest

from counterfoil.backup import ledgers
from counterfoil.backup.folder import Folder
from counterfoil.backup.recovery import restore
from counterfoil.backup.snapshot import take_backup
from counterfoil.home import Home
from counterfoil.stack.ports import port_of
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import StackError
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.object_cleanup import BACKUP_LOCK
from tests.faults import errands
from tests.faults.audit import audit
from tests.faults.load import Load
from tests.support.ledgers import holding
from tests.support.own_servers import home_with, own_servers
from tests.support.stack import Stack
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

SERVICES = installed_services()
SETTINGS = {"LEASE_SECONDS": 4, "SWEEP_SECONDS": 1}
AGE = timedelta(days=40)  # more than an outbox or an inbox is kept
PUBLISHED = """
    SELECT 1 FROM outbox
    WHERE envelope LIKE %s AND strpos(subject, 'DayCommitted') > 0 AND published_at IS NOT NULL
"""
DELETING = "SELECT 1 FROM tasks WHERE kind = 'DeleteObjects' AND tries > 0"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("live"), SETTINGS) as stack:
        yield stack


@contextmanager
def dump_held(stack):
    """During the block, `pg_dump` stands still after it has taken its snapshot."""
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'sign_in_links'::regclass AND NOT granted"
    with holding(stack, "download-gateway", "LOCK TABLE sign_in_links") as ledger:
        yield lambda: eventually(lambda: ledger.execute(waiting).fetchall())


def paused(stack):
    free = "SELECT pg_try_advisory_xact_lock_shared(%s)"
    return not stack.sql("arr-ingest", free, BACKUP_LOCK)[0][0]


@pytest.fixture(scope="module")
def taken(live, tmp_path_factory):
    """At the dump a workbook is in transit and an event unheard. Then a day is erased."""
    folder = Folder(tmp_path_factory.mktemp("backups") / "备份 1")
    with Load(live, [live.url]) as load, ThreadPoolExecutor() as aside:
        erasing, sending = load.desk(), load.desk()
        day = errands.ingest(erasing)
        with load.running(desks=4, kinds=errands.INSIDE):
            eventually(lambda: len(load.journal.operations) > 30)
            with dump_held(live) as wait_for_the_dump:
                with live.frozen("artifact-store"), live.frozen("orchestrator"):
                    job_id = errands.submit_export(sending)["job_id"]
                    eventually(lambda: live.sql("arr-ingest", PUBLISHED, f"%{job_id}%"))
                    journal = load.journal.so_far()
                    backdate(live)
                    backing_up = aside.submit(live.run, "backup", folder.path)
                    wait_for_the_dump()
                path = f"/arr/days/{erasing.hotel}/{day['business_date']}"
                erasure = aside.submit(erasing.clerk.send, "DELETE", path)  # waits for the backup
                eventually(lambda: live.sql("artifact-store", DELETING))
            assert "Saved the ledgers" in backing_up.result().stdout
            erasure.result()

    # Whatever was acknowledged only after the backup began may be in it or not.
    journal.allowed += (Counter(load.journal.promised) - Counter(journal.promised)).elements()
    journal.failures = load.journal.failures
    manifest = folder.checked()
    folder.seal(manifest.model_copy(update={"taken_at": manifest.taken_at - AGE}))
    return SimpleNamespace(folder=folder, load=load, journal=journal, job_id=job_id, day=day)


def backdate(stack):
    for service in SERVICES:
        stack.sql(service, "UPDATE inbox SET handled_at = handled_at - %s", AGE)
        stack.sql(service, "UPDATE outbox SET published_at = published_at - %s", AGE)


def test_a_backup_taken_under_load_restores_into_an_empty_home(live, taken, tmp_path):
    restored = Stack(tmp_path / "new home", SETTINGS)

    assert "Restored the ledgers" in restored.run("restore", taken.folder.path).stdout

    with restored:
        assert audit(restored, taken.load, taken.journal) == []
        assert "Damaged: 0." in restored.run("verify", key=live.admin.key).stdout
        assert restored.admin.client.arr.job(taken.job_id).status == "completed"
        assert restored.admin.get(taken.day["report"]["download_url"]).is_success
        forgettable = "SELECT 1 FROM inbox WHERE handled_at < now() - interval '1 day'"
        assert not restored.sql("orchestrator", forgettable)
        assert "is running" in restored.run("restore", taken.folder.path, check=False).stderr
    assert "has ledgers already" in restored.run("restore", taken.folder.path, check=False).stderr
    assert take_backup(restored.home, Folder(tmp_path / "of a stopped home")).objects


def test_deletions_go_on_after_a_backup(live, taken):
    assert not live.admin.get(taken.day["report"]["download_url"]).is_success
    eventually(lambda: not live.sql("artifact-store", DELETING))


def test_a_killed_backup_pauses_nothing_and_is_refused(live, tmp_path):
    argv = [sys.executable, "-m", "counterfoil", "backup", tmp_path]
    with dump_held(live) as wait_for_the_dump, subprocess.Popen(argv, env=live.environment) as run:
        wait_for_the_dump()
        assert paused(live)
        run.send_signal(signal.SIGKILL)
        eventually(lambda: not paused(live))

    with pytest.raises(StackError, match="is incomplete"):
        Folder(tmp_path).checked()


def test_a_backup_that_falls_silent_loses_its_pause_and_fails(live, monkeypatch):
    monkeypatch.setattr(ledgers, "SILENCE_SECONDS", 1)
    monkeypatch.setattr(ledgers, "Thread", Mock())

    with (
        pytest.raises(StackError, match="Take it again"),
        ledgers.deletions_paused(Postgres(live.home, SERVICES)),
    ):
        eventually(lambda: not paused(live))


def test_a_backup_goes_into_no_folder_that_is_in_use(live, taken):
    with pytest.raises(StackError, match="is in use"):
        take_backup(live.home, taken.folder)
    assert taken.folder.checked()


def test_a_home_that_never_ran_has_nothing_to_back_up(tmp_path):
    with pytest.raises(StackError, match="no ledgers"):
        take_backup(Home(tmp_path / "home"), Folder(tmp_path / "backup"))
    assert not list(tmp_path.iterdir())


def halve(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def an_object(folder):
    return folder.object_file(next(folder.entries()))


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda folder: halve(folder.ledgers), "damaged: ledgers.sql.gz differs"),
        (lambda folder: halve(folder.index), "damaged: objects.jsonl differs"),
        (lambda folder: halve(folder.manifest), "damaged: manifest.json can't be read"),
        (lambda folder: halve(an_object(folder)), r"damaged: objects/\S+ differs"),
        (lambda folder: an_object(folder).unlink(), r"damaged: objects/\S+ is missing"),
        (lambda folder: folder.manifest.write_text('{"format": 2}'), "A later release"),
        (lambda folder: shutil.rmtree(folder.path), "is no backup"),
    ],
)
def test_a_damaged_backup_is_refused_before_the_home_is_touched(taken, tmp_path, spoil, told):
    spoil(copy := Folder(shutil.copytree(taken.folder.path, tmp_path / "copy")))

    with pytest.raises(StackError, match=told):
        restore(Home(tmp_path / "home"), copy)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("server", ["database", "nats"])
def test_a_restore_leaves_a_live_installations_server_alone(live, taken, tmp_path, server):
    urls = {
        "database": Postgres(live.home, SERVICES).admin_url(),
        "nats": f"nats://127.0.0.1:{port_of(live.home, 'nats')}",
    }
    home = home_with(tmp_path, **{f"{server}_url": urls[server]})
    if server == "nats":  # whose users derive from the seed
        shutil.copy(live.home.path / "config" / "seed", home.folder("config"))

    with pytest.raises(StackError, match=r"has (ledgers|streams) already"):
        restore(home, taken.folder)
    assert live.sql("arr-ingest", "SELECT 1 FROM jobs")


@pytest.fixture
def own(tmp_path):
    with own_servers(tmp_path / "host") as servers:
        yield {"database_url": servers.database_url(), "s3_url": servers.s3_url()}


def test_a_users_own_servers_are_restored_and_backed_up(taken, own, tmp_path, monkeypatch):
    home, again = home_with(tmp_path / "home", **own), Folder(tmp_path / "again")
    with monkeypatch.context() as fault:
        fault.setattr(ledgers, "_SHIFT_TIMESTAMPS", psycopg.sql.SQL("SELECT 1 / 0;"))
        with pytest.raises(StackError, match="division by zero"):
            restore(home, taken.folder)

    restore(home, taken.folder)
    take_backup(home_with(tmp_path / "elsewhere", **own), again)

    assert set(again.entries()) == set(taken.folder.entries())
    with psycopg.connect(Postgres(home, SERVICES).url_for("arr-ingest")) as ledger:
        status = ledger.execute("SELECT status FROM jobs WHERE id = %s", [taken.job_id])
        assert status.fetchall() == [("committed",)]
