"""`up`, `down` and `status`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from threading import Thread

import psutil

from counterfoil.home import Home
from counterfoil.stack import health
from counterfoil.stack.server import Server, StackError
from counterfoil.stack.state import Process, StackState, signal_family, take_lock
from counterfoil.stack.supervisor import Supervisor, install, servers_of

_RECOVERY_SECONDS = 20


def run(home: Home, port: int | None, ready: Callable[[str], None]) -> None:
    """Supervises the home until a signal stops it."""
    health.require_room(home)
    if (lock := take_lock(home)) is None:
        raise StackError(f"{home.path} is running already. `counterfoil down` stops it.")
    with lock:
        _stop_orphans(home)
        servers = servers_of(home)
        install(servers)
        supervisor = Supervisor(home, servers)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: supervisor.stop.set())
        with supervisor.servers_running(), supervisor.services_running(port) as url:
            ready(url)
            supervisor.watch()


def local_servers(home: Home, servers: Sequence[Server]) -> AbstractContextManager[None]:
    """Runs a stopped home's servers without its services. The user's own are left untouched."""
    health.require_room(home)
    _stop_orphans(home)
    install(servers)
    return Supervisor(home, [s for s in servers if not s.external_url]).servers_running()


def start_detached(home: Home, port: int | None = None) -> str:
    """Starts a supervisor unless one runs, and returns the gateway's URL once it is ready."""
    health.require_room(home)
    # The running supervisor may be a backup's, which ends without ever being ready.
    if url := _once_ready(home, StackState.read(home).supervisor):
        _require_health(home)
        return url
    install(servers_of(home))  # here, where the progress can be seen
    log = home.log("supervisor")
    port_option = [] if port is None else ["--port", str(port)]
    with log.open("wb") as output:
        started = subprocess.Popen(
            [sys.executable, "-m", "counterfoil", "up", *port_option],
            env=os.environ | {"COUNTERFOIL_HOME": str(home.path)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    supervisor = Process.started("supervisor", started.pid)
    Thread(target=started.wait, daemon=True).start()
    if url := _once_ready(home, supervisor):
        return url
    raise StackError(log.read_text(errors="replace").strip() or "The supervisor was stopped.")


def _once_ready(home: Home, supervisor: Process) -> str | None:
    """The gateway's address, or None if the supervisor ends first."""
    while supervisor.alive():
        state = StackState.read(home)
        if state.ready and state.supervisor.pid == supervisor.pid:
            return state.url
        time.sleep(0.1)
    return None


def _require_health(home: Home) -> None:
    """Checks that a running home is still ready, allowing time for a process to restart."""
    deadline = time.monotonic() + _RECOVERY_SECONDS
    while not (found := health.examine(home)).ready:
        if time.monotonic() > deadline:
            raise StackError("\n".join([f"{home.path} is not ready.", *found.problems]))
        time.sleep(0.5)


def stop(home: Home) -> None:
    _terminate(StackState.read(home).supervisor, signal.SIGTERM, seconds=60)
    _stop_orphans(home)


def status(home: Home) -> StackState:
    return StackState.read(home).refreshed()


def is_running(home: Home) -> bool:
    """Whether any of the home's processes is alive, even without a supervisor."""
    return any(process.pid for process in status(home).processes)


def _stop_orphans(home: Home) -> None:
    """Stops what a killed supervisor has left running: the services first, then the servers."""
    for process in reversed(StackState.read(home).processes):
        _terminate(process, signal.SIGINT, seconds=15)


def _terminate(process: Process, how: signal.Signals, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with suppress(psutil.NoSuchProcess):
        if found := process.alive():
            found.send_signal(how)
            signal_family(found, signal.SIGCONT)  # a frozen process handles no signal
            while process.alive():
                if time.monotonic() > deadline:
                    found.kill()
                time.sleep(0.05)
