"""A home on a small filesystem of its own, which is filled and then freed."""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from io import BytesIO

import nats
import pytest

from counterfoil.home import Home
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.state import StackState
from counterfoil.stack.supervisor import Supervisor
from counterfoil_contracts.refusals import Unavailable
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_runtime.subjects import inbox_of
from tests.faults import errands
from tests.faults.audit import audit
from tests.faults.load import Load
from tests.support.opera import export, row
from tests.support.stack import Stack
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture
def disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", tmp_path]
    if (mounted := subprocess.run(mount, capture_output=True, text=True, check=False)).returncode:
        pytest.skip(f"needs to mount a tmpfs: {mounted.stderr.strip()}")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    assert disk.is_mount()
    with (disk / "filler").open("ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))


@contextmanager
def full(disk):
    fill(disk)
    try:
        yield
    finally:
        (disk / "filler").unlink()


def stream_takes(stack, messages):
    """Whether JetStream stores them. They are large, and nobody listens to their subject."""

    async def publish():
        url = Nats(stack.home, [ARR_INGEST]).url_for(ARR_INGEST)
        async with await nats.connect(url, inbox_prefix=inbox_of(ARR_INGEST)) as connection:
            for _ in range(messages):
                await connection.jetstream().publish(f"cf.event.{ARR_INGEST}.x", bytes(500_000))
        return True

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner, suppress(nats.errors.Error):
        return runner.run(publish())


def names_the_disk(stack, *arguments):
    done = stack.run(*arguments, check=False)
    return "disk" in (said := done.stdout + done.stderr) and "is full" in said, done.returncode


@pytest.mark.timeout(900)
def test_everything_recovers_from_a_full_disk_with_nothing_acknowledged_lost(disk):
    with Stack(disk / "home") as stack, Load(stack, [stack.url]) as load:
        sender = load.desk()
        with load.running(desks=3, kinds=errands.INSIDE):
            eventually(lambda: len(load.journal.operations) > 20)
            with stack.frozen("artifact-store"):  # so that this job is unfinished
                errands.submit_export(sender)
                fill(disk)
            with full(disk):
                assert not stream_takes(stack, 100)
                killed = {name: stack.pid(name) for name in ("postgres", "orchestrator")}
                for pid in filter(None, killed.values()):
                    os.kill(pid, signal.SIGKILL)

                refused = stack.admin.http.post("/arr/jobs", content=export([row("100")], "FULL"))
                assert refused.status_code in (503, 504)
                assert "disk is full" in refused.json()["detail"]
                unready = stack.admin.get("/readyz")
                assert (unready.status_code, "disk is full" in unready.text) == (503, True)
            eventually(stack.ready, seconds=120)

        assert audit(stack, load) == []
        told = json.loads(stack.run("status", "--json").stdout)
        assert {process["state"] for process in told["processes"]} == {"running"}
        assert not {process["pid"] for process in told["processes"]} & set(killed.values())

        supervisor = StackState.read(stack.home).supervisor.alive()
        supervisor.suspend()  # so that only its periodic probe finds NATS stuck
        with full(disk):
            assert not stream_takes(stack, 100)
        supervisor.resume()
        eventually(lambda: stream_takes(stack, 1), seconds=120)
        eventually(stack.ready)

        with full(disk):
            assert names_the_disk(stack, "up", "--detach") == (True, 1)
            assert names_the_disk(stack, "doctor") == (True, 1)
            assert names_the_disk(stack, "status") == (True, 0)
            assert names_the_disk(stack, "backup", disk / "backup") == (True, 1)
            stack.run("down")
            assert names_the_disk(stack, "up", "--detach") == (True, 1)
        stack.up()
        assert audit(stack, load) == []


async def test_bytes_that_the_store_had_no_room_for_are_not_taken_as_stored(disk, tmp_path_factory):
    """Garage acknowledges an object even when it could not write its blocks."""
    home, content = Home(tmp_path_factory.mktemp("home")), BytesIO(os.urandom(1_000_000))
    (home.folder("data") / "s3").mkdir()
    (home.folder("data") / "s3" / "blocks").symlink_to(disk)
    s3 = Garage(home, [ARR_INGEST])
    with Supervisor(home, [s3]).servers_running(), s3.buckets() as buckets:
        with full(disk), pytest.raises(Unavailable):
            await buckets[ARR_INGEST].put("first try", content)

        await buckets[ARR_INGEST].get(await buckets[ARR_INGEST].put("second try", content))
