"""A process can end at any moment, also while `status` or `doctor` is looking at it."""

import subprocess
from itertools import count

import psutil
import pytest

from counterfoil.home import Home
from counterfoil.stack.health import process_faults
from counterfoil.stack.state import Process, StackState


@pytest.fixture(params=[2, 3])
def fleeting(request, monkeypatch):
    """A process that is alive at the first look, and gone at a later one."""
    looks, status = count(1), psutil.Process.status
    with subprocess.Popen(["sleep", "60"]) as child:

        def look(process):
            if next(looks) == request.param:
                child.kill()
                child.wait()
            return status(process)

        monkeypatch.setattr(psutil.Process, "status", look)
        yield Process.started("orchestrator", child.pid)
        child.kill()


def test_a_service_that_ends_while_it_is_looked_at_is_shown_as_stopped(fleeting):
    state = StackState(processes=[fleeting])

    [during], [after] = state.refreshed().processes, state.refreshed().processes

    assert during.state in ("running", "stopped")
    assert (after.state, after.pid) == ("stopped", None)


def test_a_supervisor_that_ends_while_it_is_looked_at_is_not_called_frozen(fleeting, tmp_path):
    assert process_faults(Home(tmp_path), StackState(supervisor=fleeting)) == []
