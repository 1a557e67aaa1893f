"""Starts a home's servers and services, keeps them running, and stops them in order."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Lock

from counterfoil.home import Home
from counterfoil.stack import health
from counterfoil.stack.child import Child
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.ownership import check_ownership
from counterfoil.stack.ports import is_free, reserve
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import NotReady, ProcessSpec, Server, StackError
from counterfoil.stack.state import Process, StackState
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.disk import is_full

_DEFAULT_PORT = 8484
_START_SECONDS = 180
_STOP_SECONDS = 15
_WATCH_SECONDS = 1
_PROBE_SECONDS = 30


def servers_of(home: Home) -> list[Server]:
    services = installed_services()
    return [Postgres(home, services), Nats(home, services), Garage(home, services)]


def install(servers: Sequence[Server]) -> None:
    for server in servers:
        if not server.external_url:
            server.install()


class Supervisor:
    def __init__(self, home: Home, servers: Sequence[Server]) -> None:
        self.stop = Event()
        self.children: dict[str, Child] = {}
        self._home = home
        self._servers = servers
        self._state = StackState(supervisor=Process.started("supervisor", os.getpid()))
        self._state_lock = Lock()

    def environment_of(self, service: str) -> dict[str, str]:
        return {server.setting: server.url_for(service) for server in self._servers}

    @contextmanager
    def servers_running(self) -> Iterator[None]:
        with self._running([s.program() for s in self._servers if not s.external_url]):
            self.provision()
            yield

    def provision(self) -> None:
        self._wait_for("the servers", lambda: check_ownership(self._servers))
        for server in self._servers:
            self._wait_for(server.name, server.provision)

    @contextmanager
    def services_running(self, port: int | None) -> Iterator[str]:
        """Yields the gateway's URL, once every service answers."""
        settings = self._home.environment()
        host = settings.get("COUNTERFOIL_HOST", "127.0.0.1")
        if port is None and (chosen := settings.get("COUNTERFOIL_PORT")):
            if not chosen.isdecimal() or int(chosen) > 65535:
                raise StackError(f"COUNTERFOIL_PORT is {chosen}, which is no port.")
            port = int(chosen)
        if not port:
            port = reserve(self._home, GATEWAY, prefer=_DEFAULT_PORT if port is None else None)
        elif not is_free(port, host):
            raise StackError(f"Port {port} is in use. Choose another, or --port 0 for a free one.")
        url = self._state.url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
        shared = {
            "COUNTERFOIL_HOME": str(self._home.path),
            "COUNTERFOIL_PORT": str(port),
            "COUNTERFOIL_ADMIN_KEY_SHA256": self._home.admin_key_sha256(),
        }
        if not all(server.external_url for server in self._servers):
            shared["COUNTERFOIL_DATA_FOLDER"] = str(self._home.folder("data"))
        serve = [sys.executable, "-m", "counterfoil", "serve"]
        programs = [
            ProcessSpec(name, [*serve, name], shared | self.environment_of(name))
            for name in installed_services()
        ]
        with self._running(programs):
            self._wait_for("the services", lambda: _check_ready(url))
            for server in self._servers:
                if server.external_url:  # the services have just created their streams
                    self._wait_for(server.name, server.write_mark)
            self._state.ready = True
            self._write_state()
            try:
                yield url
            finally:
                self._state.ready = False

    def watch(self) -> None:
        """Rotates the logs, and restarts NATS after a full disk, until `stop` is set."""
        buses = [s for s in self._servers if isinstance(s, Nats) and not s.external_url]
        was_full, next_probe = False, time.monotonic() + _PROBE_SECONDS
        while not self.stop.wait(_WATCH_SECONDS):
            if is_full(self._home.path):
                was_full = True
                continue
            for child in self.children.values():
                child.rotate_log()
            # JetStream can hang after a failed write. The probe is for a disk that was full
            # too briefly to be seen.
            if was_full or time.monotonic() > next_probe:
                for bus in buses:
                    if was_full or bus.is_stuck():
                        self.children[bus.name].restart()
                was_full, next_probe = False, time.monotonic() + _PROBE_SECONDS

    @contextmanager
    def _running(self, programs: list[ProcessSpec]) -> Iterator[None]:
        started = []
        self._write_state()
        try:
            for program in programs:
                started.append(Child(self._home, program, self._write_state))
                with self._state_lock:
                    self.children[program.name] = started[-1]
                self._write_state()
            yield
        finally:
            for child in started:
                child.request_stop()
            for child in started:
                child.wait_until_stopped(_STOP_SECONDS)
            self._write_state()

    def _wait_for(self, what: str, check: Callable[[], None]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                return check()
            except NotReady as why:
                health.require_room(self._home)
                for name, child in self.children.items():
                    if child.deaths >= 3:
                        tail = "\n".join(child.log.read_text(errors="replace").splitlines()[-8:])
                        raise StackError(f"{name} keeps dying. {child.log} ends:\n{tail}") from None
                if self.stop.wait(0.1):
                    raise StackError("Stopped before everything was ready.") from None
                if time.monotonic() > deadline:
                    raise StackError(f"No answer from {what}: {why}") from None

    def _write_state(self) -> None:
        with self._state_lock:
            self._state.processes = [child.process for child in self.children.values()]
            with suppress(OSError):  # a failed write must not stop the supervision
                self._state.write(self._home)


def _check_ready(url: str) -> None:
    if unready := health.unready_at(url):
        raise NotReady(unready.detail)
