"""An earlier release, taken from git and run by its own command. It shares no code with today's."""

import fcntl
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from counterfoil.stack.programs import cache
from tests.support.processes import is_alive
from tests.support.stack import clean_environment
from tests.support.waiting import eventually

COMMIT = "6bd4e51"
CHECKOUT = Path(__file__).parents[2]
SETTINGS = {
    "LEASE_SECONDS": 4,
    "REQUESTS_PER_MINUTE": 0,
    # What is left unfinished must not give up before the upgrade.
    "CONFIRMATION_SECONDS": 3600,
    "GRANT_SECONDS": 3600,
    "OUTAGE_SECONDS": 3600,
}
_STORES = ("postgres", "s3")


def installed(commit):
    """The release's command, in an environment under its own constraints that is built once."""
    folder = cache() / "releases" / commit
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            _install(commit, folder)
            (folder / ".installed").touch()
    return folder / "venv/bin/counterfoil"


def _install(commit, folder):
    (source := folder / "source").mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    uv = [sys.executable, "-m", "uv", "--quiet", "--no-cache", "--system-certs"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    install = ["pip", "install", "--python", folder / "venv", "--constraint", "constraints.txt"]
    subprocess.run([*uv, *install, "."], cwd=source, check=True)


class Installation:
    """A home that the release runs."""

    def __init__(self, commit, home):
        self.home = home
        self._command = installed(commit)
        settings = {f"COUNTERFOIL_{name}": str(value) for name, value in SETTINGS.items()}
        self._environment = clean_environment() | settings | {"COUNTERFOIL_HOME": str(home)}

    def run(self, *arguments):
        argv = [self._command, *map(str, arguments)]
        done = subprocess.run(argv, env=self._environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def __enter__(self):
        self.run("up", "--detach", "--port", 0)
        status = json.loads(self.run("status", "--json"))
        self.url = status["url"]
        self.admin_key = (self.home / "admin.key").read_text().strip()
        self.processes = {p["name"]: psutil.Process(p["pid"]) for p in status["processes"]}
        self._supervisor = self.processes["postgres"].parent()
        return self

    def __exit__(self, failed, *_):
        if failed:
            self.crash()
            self.run("down")

    def ledger(self, service):
        """A connection to watch and delay the service's work by, or to queue work for it."""
        url = self.processes[service].environ()["COUNTERFOIL_DATABASE_URL"]
        return psycopg.connect(url, autocommit=True)

    def crash(self):
        """Kills the supervisor, NATS and the services. PostgreSQL and S3 are left to `down`."""
        doomed = [process for name, process in self.processes.items() if name not in _STORES]
        for process in (self._supervisor, *doomed):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda: not any(map(is_alive, doomed)))
