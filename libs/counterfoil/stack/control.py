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
from counterfoil.stack.server import Server, StackError
from counterfoil.stack.state import Process, State, take_lock
from counterfoil.stack.supervisor import Supervisor, install, servers_of


def run(home: Home, port: int | None, ready: Callable[[str], None]) -> None:
    """Supervises the home until it is told to stop."""
    if (lock := take_lock(home)) is None:
        raise StackError(f"{home.path} is running already. `counterfoil down` stops it.")
    with lock:
        _end_orphans(home)
        servers = servers_of(home)
        install(servers)
        supervisor = Supervisor(home, servers)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: supervisor.stop.set())
        with supervisor.servers_running(), supervisor.services_running(port) as url:
            ready(url)
            supervisor.stop.wait()


def local_servers(home: Home, servers: Sequence[Server]) -> AbstractContextManager[None]:
    """Runs a stopped home's servers without its services. The user's own are left untouched."""
    _end_orphans(home)
    install(servers)
    return Supervisor(home, [s for s in servers if not s.own_cluster]).servers_running()


def start_detached(home: Home, port: int | None = None) -> str:
    """Starts a supervisor unless one runs, and gives the gateway's address once it is ready."""
    # A backup supervises a stopped home's servers, and ends without having been ready.
    if url := _once_ready(home, State.read(home).supervisor):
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
        state = State.read(home)
        if state.ready and state.supervisor.pid == supervisor.pid:
            return state.url
        time.sleep(0.1)
    return None


def stop(home: Home) -> None:
    _end(State.read(home).supervisor, signal.SIGTERM, seconds=60)
    _end_orphans(home)


def status(home: Home) -> State:
    state = State.read(home)
    supervised = state.supervisor.alive()
    for process in state.processes:
        if not process.alive():
            process.pid, process.state = None, "restarting" if supervised else "stopped"
        elif not state.ready:
            process.state = "starting"
    return state if supervised else state.model_copy(update={"url": None, "ready": False})


def _end_orphans(home: Home) -> None:
    """Ends what a killed supervisor has left running: the services first, then the servers."""
    for process in reversed(State.read(home).processes):
        _end(process, signal.SIGINT, seconds=15)


def _end(process: Process, how: signal.Signals, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with suppress(psutil.NoSuchProcess):
        if found := process.alive():
            found.send_signal(how)
            while process.alive():
                if time.monotonic() > deadline:
                    found.kill()
                time.sleep(0.05)
