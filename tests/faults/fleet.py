"""An installation with a second replica of each service, and ways to kill any part of it."""

import shutil
import signal
import sys
import time
from contextlib import suppress

import psutil

from counterfoil.stack.child import Child
from counterfoil.stack.ports import reserve
from counterfoil.stack.server import ProcessSpec
from counterfoil.stack.supervisor import servers_of
from counterfoil_runtime.discovery import installed_services
from tests.support.processes import stands_still
from tests.support.stack import Stack
from tests.support.waiting import answers, eventually

SERVERS = ("postgres", "nats", "s3")
REPLICAS = tuple(name + suffix for name in installed_services() for suffix in ("", ".2"))


class Fleet(Stack):
    """`counterfoil up` runs the servers and the first replicas, `counterfoil serve` the rest."""

    def __enter__(self):
        self._second_replicas = {}
        super().__enter__()
        try:
            self._start_second_replicas()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for child in self._second_replicas.values():
            child.request_stop()
        for child in self._second_replicas.values():
            child.wait_until_stopped(15)
        super().__exit__()

    def _start_second_replicas(self):
        port = reserve(self.home, "second gateway")
        self.urls = [self.url, f"http://127.0.0.1:{port}"]
        for name in installed_services():
            given = {server.setting: server.url_for(name) for server in servers_of(self.home)}
            argv = [sys.executable, "-m", "counterfoil", "serve", name]
            environment = self.environment | given | {"COUNTERFOIL_PORT": str(port)}
            program = ProcessSpec(f"{name}.2", argv, environment)
            self._second_replicas[program.name] = Child(self.home, program, changed=lambda: None)
        for child in self._second_replicas.values():
            eventually(lambda log=child.log: '"serving"' in log.read_text(), seconds=180)

    def pid(self, name):
        return (
            self._second_replicas[name].process.pid
            if name in self._second_replicas
            else super().pid(name)
        )

    def ready(self):
        return all(answers(f"{url}/readyz") for url in self.urls)

    def kill(self, name, *, hang=0, lose_store=False):
        """Kills a process, which is started again. A hang first loses more messages."""
        victims = eventually(lambda: self._freeze(name))
        try:
            time.sleep(hang)
            if lose_store:
                eventually(lambda: stands_still(victims[0].pid))
                shutil.rmtree(self.home.path / "data" / "nats")
        finally:
            _signal(victims, signal.SIGKILL)
        eventually(lambda: self.pid(name) != victims[0].pid)

    def _freeze(self, name):
        """The process, and PostgreSQL's backends with it. None while it is being started again."""
        with suppress(psutil.NoSuchProcess):
            if pid := self.pid(name):
                (process := psutil.Process(pid)).suspend()
                backends = process.children() if name == "postgres" else []
                _signal(backends, signal.SIGSTOP)
                return [process, *backends]
        return None


def _signal(processes, how):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)
