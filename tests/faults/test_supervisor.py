"""What `status`, `up` and `down` do when a process is frozen, or the supervisor is gone."""

import json
import shutil
import signal

import psutil
import pytest

from counterfoil.stack.state import StackState
from tests.support.stack import Stack
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("live")) as stack:
        yield stack


def status(stack):
    return json.loads(stack.run("status", "--json").stdout)


def faulty(stack):
    return {p["name"]: p["state"] for p in status(stack)["processes"] if p["state"] != "running"}


def kill_the_supervisor(stack):
    """Returns the processes that outlive it."""
    state = StackState.read(stack.home)
    state.supervisor.alive().send_signal(signal.SIGKILL)
    eventually(lambda: not state.supervisor.alive())
    return state.processes


@pytest.mark.parametrize("name", ["exploration-patrol", "download-gateway"])
def test_status_names_a_frozen_service(live, name):
    with live.frozen(name):
        assert faulty(live) == {name: "frozen"}
        assert not status(live)["ready"]

    eventually(lambda: status(live)["ready"])


def test_status_and_up_do_not_call_services_ready_that_miss_a_server(live):
    with live.frozen("s3"):
        states, up = faulty(live), live.run("up", "--detach", check=False)

    assert states.pop("s3") == "frozen"
    assert list(states.values()) == ["unready"] * 6
    assert up.returncode == 1
    assert "s3 is frozen" in up.stderr
    eventually(live.ready)


def test_a_copy_of_a_running_home_does_not_take_its_processes_for_its_own(live, tmp_path):
    shutil.copytree(live.home.path / "run", tmp_path / "run")

    assert status(Stack(tmp_path))["processes"] == []


def test_a_log_is_rotated_while_its_process_runs(live):
    log, pid = live.home.log("nats"), live.pid("nats")
    with log.open("a") as lines:
        lines.write("a line\n" * 3_000_000)

    eventually(lambda: log.stat().st_size < 1_000_000)

    assert log.with_suffix(".old.log").read_text().count("a line\n") == 3_000_000
    psutil.Process(pid).send_signal(signal.SIGHUP)  # it reads its configuration again, and says so
    eventually(lambda: "Reloaded" in log.read_text())
    assert "\0" not in log.read_text()


def test_services_that_outlive_their_supervisor_are_shown_used_and_replaced(live, tmp_path):
    orphans = kill_the_supervisor(live)

    told = status(live)
    assert (told["url"], told["ready"]) == (live.url, True)
    assert "supervisor has ended" in live.run("status").stdout
    assert "supervisor has ended" in live.run("doctor", check=False).stdout
    assert "admin" in live.run("accounts", "list").stdout
    live.run("backup", tmp_path)
    assert "is running" in live.run("restore", tmp_path, check=False).stderr
    assert all(orphan.alive() for orphan in orphans)

    live.up()

    assert not any(orphan.alive() for orphan in orphans)
    assert status(live)["problems"] == []


def test_down_stops_a_frozen_database_cleanly_after_the_supervisor_is_gone(live):
    orphans = kill_the_supervisor(live)

    with live.frozen("postgres"):
        live.run("down")

    assert not any(orphan.alive() for orphan in orphans)
    assert live.home.log("postgres").read_text().endswith("database system is shut down\n")
    assert live.run("status").stdout.startswith("Not running.")
