"""The product as it is installed: from a wheel, outside the checkout, in a home of its own."""

import json
import os
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from counterfoil.stack.ports import port_of
from counterfoil.stack.state import StackState
from counterfoil_runtime.discovery import installed_services
from tests.support.opera import DAY
from tests.support.processes import is_alive
from tests.support.stack import Stack
from tests.support.waiting import eventually
from tests.support.wheel import install_wheel

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with Stack(folder / "家 home", python=install_wheel(folder)) as stack:
        yield stack


def status(stack):
    return json.loads(stack.run("status", "--json").stdout)


def test_status_names_every_process_and_nothing_listens_beyond_loopback(installed):
    told = status(installed)

    assert told["url"] == installed.url
    assert {p["name"] for p in told["processes"]} == {
        "postgres",
        "nats",
        "s3",
        *installed_services(),
    }
    assert {p["state"] for p in told["processes"]} == {"running"}
    sockets = [s for p in told["processes"] for s in psutil.Process(p["pid"]).net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    assert stat.S_IMODE(installed.home.admin_key_file.stat().st_mode) == 0o600
    assert "running already" in installed.run("up", check=False).stderr


def test_the_main_job_runs_and_down_then_up_keeps_everything(installed, tmp_path):
    installed.run("demo", cwd=tmp_path)
    day, key = installed.admin.client.arr.day("SAMPLE", DAY), installed.admin.key
    processes = [psutil.Process(p["pid"]) for p in status(installed)["processes"]]
    processes += [child for process in processes for child in process.children(recursive=True)]

    installed.run("down")

    eventually(lambda: not any(map(is_alive, processes)))
    assert {p["state"] for p in status(installed)["processes"]} == {"stopped"}
    assert "counterfoil up" in installed.run("day", "SAMPLE", DAY, check=False).stderr

    with socket.create_server(("127.0.0.1", port_of(installed.home, "postgres"))):
        installed.up()

    assert (installed.admin.key, installed.admin.client.arr.day("SAMPLE", DAY)) == (key, day)
    installed.run("download", day.report.download_url, "-o", tmp_path / "again.xlsx")
    installed.run("download", day.report.download_url, "-o", f"{tmp_path}/new/")
    copies = "SAMPLE-2026-3.5.xlsx", "again.xlsx", "new/SAMPLE-2026-3.5.xlsx"
    assert len({(tmp_path / copy).read_bytes() for copy in copies}) == 1


def test_up_waits_for_the_backup_of_a_stopped_home(installed, tmp_path):
    installed.run("down")
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(installed.run, "backup", tmp_path)
        eventually(lambda: StackState.read(installed.home).supervisor.alive())
        installed.up()

    assert "Saved" in backup.result().stdout
    assert installed.ready()


def test_a_killed_server_comes_back(installed):
    installed.kill("s3")
    assert installed.run("accounts", "list").returncode == 0


def test_down_ends_what_a_killed_supervisor_left_behind(installed):
    processes = [psutil.Process(p["pid"]) for p in status(installed)["processes"]]
    os.kill(StackState.read(installed.home).supervisor.pid, signal.SIGKILL)

    installed.run("down")

    assert not any(map(is_alive, processes))
