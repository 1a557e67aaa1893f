"""The state file that the supervisor writes for other processes, and the home's lock."""

import fcntl
import os
import signal
from contextlib import suppress
from typing import IO, Literal

import psutil
from pydantic import BaseModel

from counterfoil.home import Home
from counterfoil_contracts.services import GATEWAY

_FILE_BYTES = 4096


class Process(BaseModel):
    name: str
    pid: int | None = None
    state: Literal["starting", "running", "unready", "frozen", "restarting", "stopped"] = "stopped"
    started_at: float | None = None
    """Distinguishes this process from a later one with the same pid."""

    @classmethod
    def started(cls, name: str, pid: int) -> "Process":
        process = cls(name=name, pid=pid, state="running")
        with suppress(psutil.NoSuchProcess):
            process.started_at = psutil.Process(pid).create_time()
        return process

    def alive(self) -> psutil.Process | None:
        with suppress(psutil.NoSuchProcess):
            found = psutil.Process(self.pid or 0)
            same = abs(found.create_time() - (self.started_at or 0)) < 2
            if same and found.status() != psutil.STATUS_ZOMBIE:
                return found
        return None

    def is_frozen(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            if found := self.alive():
                return found.status() == psutil.STATUS_STOPPED
        return False


class StackState(BaseModel):
    url: str | None = None
    ready: bool = False
    supervisor: Process = Process(name="supervisor")
    processes: list[Process] = []
    inode: int | None = None
    """The state file's inode. It differs in a copy of the home, whose pids are then ignored."""

    @classmethod
    def read(cls, home: Home) -> "StackState":
        if not (path := home.path / "run" / "state.json").exists():
            return cls()
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            state = cls.model_validate_json(file.read() or "{}")
            return state if state.inode in (None, os.fstat(file.fileno()).st_ino) else cls()

    def write(self, home: Home) -> None:
        """Overwrites a padded file in place, so that new pids can be recorded on a full disk."""
        (path := home.folder("run") / "state.json").touch(mode=0o600)
        with path.open("r+b", buffering=0) as file:
            self.inode = os.fstat(file.fileno()).st_ino
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(self.model_dump_json().encode().ljust(_FILE_BYTES))
            file.truncate()
            fcntl.flock(file, fcntl.LOCK_UN)
            os.fsync(file.fileno())

    def refreshed(self) -> "StackState":
        """A copy with each process's actual state. Processes can outlive the supervisor."""
        now, supervised = self.model_copy(deep=True), self.supervisor.alive()
        for process in now.processes:
            if not process.alive():
                process.pid, process.state = None, "restarting" if supervised else "stopped"
            elif process.is_frozen():
                process.state = "frozen"
            elif supervised and not self.ready:
                process.state = "starting"
        if not supervised and not any(p.pid for p in now.processes if p.name == GATEWAY):
            now.url, now.ready = None, False
        return now


def signal_family(process: psutil.Process, number: signal.Signals) -> None:
    """Signals a process and its descendants, some of which lead process groups of their own."""
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)


def take_lock(home: Home) -> IO[str] | None:
    """The home's lock, held until the file is closed, or None if a supervisor has it."""
    lock = (home.folder("run") / "lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock
