"""One supervised process, which is restarted when it dies."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

from counterfoil.home import Home
from counterfoil.stack.server import ProcessSpec
from counterfoil.stack.state import Process, signal_family

_LOG_BYTES = 20 * 1024 * 1024
_STEADY_SECONDS = 10


class Child:
    def __init__(self, home: Home, program: ProcessSpec, changed: Callable[[], None]) -> None:
        self.program = program
        self.log = home.log(program.name)
        self.deaths = 0
        self._home = home
        self._changed = changed
        self._stopping = Event()
        self._lock = Lock()
        self._start()
        self._monitor = Thread(target=self._keep_alive, daemon=True)
        self._monitor.start()

    def request_stop(self) -> None:
        with self._lock:
            self._stopping.set()
            self._popen.send_signal(self.program.stop_signal)
            if running := self.process.alive():
                signal_family(running, signal.SIGCONT)  # a frozen process handles no signal

    def restart(self) -> None:
        self._popen.kill()

    def wait_until_stopped(self, seconds: float) -> None:
        self._monitor.join(seconds)
        self._popen.kill()
        self._monitor.join()
        self.process = Process(name=self.program.name)

    def rotate_log(self) -> None:
        """Copies and truncates: the process keeps the file open, to outlive the supervisor."""
        with suppress(OSError):  # the next call tries again
            if self.log.stat().st_size > _LOG_BYTES:
                with (
                    self.log.open("rb") as lines,
                    self.log.with_suffix(".old.log").open("wb") as old,
                ):
                    shutil.copyfileobj(lines, old)
                    old.flush()
                    os.truncate(self.log, 0)

    def _start(self) -> None:
        with self._home.log(self.program.name).open("ab") as log:
            self._popen = subprocess.Popen(
                self.program.argv,
                env=self._home.environment() | dict(self.program.environment),
                cwd=self._home.path,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C goes to the supervisor, which stops each in order
            )
        self.process = Process.started(self.program.name, self._popen.pid)

    def _keep_alive(self) -> None:
        delay = 0.0
        while True:
            since = time.monotonic()
            self._popen.wait()
            if self._stopping.is_set():
                return
            self.deaths += 1
            self.process = Process(name=self.program.name, state="restarting")
            self._changed()
            delay = 0.2 if time.monotonic() - since > _STEADY_SECONDS else min(delay * 2 + 0.2, 3)
            self._stopping.wait(delay)
            with self._lock:
                if self._stopping.is_set():
                    return
                with suppress(OSError):  # such as a full disk; the loop counts it as another death
                    self._start()
            self._changed()
