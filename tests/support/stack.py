"""A whole installation, run as a user runs it, with ways to look behind it and to break it."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager
from unittest.mock import patch

import httpx
import psutil
import psycopg
import pytest
from psycopg.rows import namedtuple_row
from typer.testing import CliRunner

from counterfoil import Client
from counterfoil.cli.main import main
from counterfoil.home import Home
from counterfoil.stack import control
from counterfoil.stack.garage import Garage
from counterfoil.stack.postgres import Postgres
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.objects import s3_client
from tests.support.names import random_code
from tests.support.processes import frozen, stands_still
from tests.support.routing import encoder_folder
from tests.support.waiting import answers, eventually

HURRIED = {"LEASE_SECONDS": "4", "RETRY_SECONDS": "0.2", "SWEEP_SECONDS": "1"}
SECRET = "the-secret-of-the-tests"
"""The shared installation has it under the name `tests`."""
UNLIMITED = {"REQUESTS_PER_MINUTE": "0"}
_NEED_A_PROCESS = {"up", "down", "demo", "backup", "restore", "doctor", "mcp", "arr-worker"}


def clean_environment():
    """Nothing of the developer's own installation, but the cache of servers."""
    kept = ("COUNTERFOIL_CACHE_DIR", "COUNTERFOIL_CONDA_CHANNEL")
    ours = ("COUNTERFOIL_", "OTEL_")
    return {k: v for k, v in os.environ.items() if k in kept or not k.startswith(ours)}


def _run_here(argv, env, input="", cwd="."):
    """A command that only calls the API is spared the start of another interpreter."""
    with (
        patch.dict(os.environ, env, clear=True),
        patch.object(sys, "argv", argv),
        chdir(cwd),
        CliRunner().isolation(input) as (stdout, stderr, _),
    ):
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        said = (stream.getvalue().decode() for stream in (stdout, stderr))
        return subprocess.CompletedProcess(argv, ended.value.code, *said)


class User:
    """An account's key. `http` is httpx under /api/v1, and `client` is the typed client."""

    def __init__(self, url, key, id=None, name=None):
        self.id, self.name, self.key = id, name, key
        self.client = Client(url, key)
        headers = {"X-API-Key": key}
        self.http = httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120)
        self._url = url

    def get(self, link, **options):
        """Follows a link that is relative to the gateway, such as a `download_url`."""
        return self.http.get(self._url + link, **options)

    def close(self):
        self.client.close()
        self.http.close()


class Stack:
    def __init__(self, path, settings=HURRIED, python=sys.executable, **environment):
        """`settings` are named without COUNTERFOIL_."""
        self.home = Home(path)
        self.environment = clean_environment() | environment | {"COUNTERFOIL_HOME": str(path)}
        self.environment |= {f"COUNTERFOIL_{name}": str(value) for name, value in settings.items()}
        self._python = python
        self._users = ExitStack()

    def __enter__(self):
        # Built first, so that no test shares the cores with it, or sees routing change.
        encoder_folder()
        self.up()
        return self

    def __exit__(self, *_):
        self._users.close()
        control.stop(self.home)

    def up(self):
        self.run("up", "--detach", "--port", "0")
        self.url = control.status(self.home).url
        self.admin = self.user_with(self.home.admin_key())

    def run(self, *arguments, key=None, environment=(), check=True, **options):
        """Runs the `counterfoil` command, as admin or with `key`."""
        env = self.environment | dict(environment) | ({"COUNTERFOIL_API_KEY": key} if key else {})
        argv = [self._python, "-m", "counterfoil", *map(str, arguments)]
        if self._python == sys.executable and arguments[0] not in _NEED_A_PROCESS:
            done = _run_here(argv[2:], env, **options)
        else:
            done = subprocess.run(
                argv, env=env, capture_output=True, text=True, check=False, **options
            )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def user(self, *roles, **options):
        """A new account."""
        made = self.admin.client.accounts.create(f"user-{random_code()}", roles, **options)
        return self.user_with(made.api_key, made.id, made.name)

    def agent_of(self, user):
        key = user.client.accounts.create_key("agent", "agent").api_key
        return self.user_with(key, user.id, user.name)

    def user_with(self, key, *identity):
        user = User(self.url, key, *identity)
        self._users.callback(user.close)
        return user

    def connect(self, service):
        """A connection as the service's own role."""
        url = Postgres(self.home, []).url_for(service)
        return psycopg.connect(url, autocommit=True, row_factory=namedtuple_row)

    def sql(self, service, statement, *parameters):
        with self.connect(service) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def s3(self, service):
        return s3_client(Garage(self.home, installed_services()).url_for(service), "us-east-1")

    def pid(self, name):
        return next(p.pid for p in control.status(self.home).processes if p.name == name)

    def kill(self, name, how=signal.SIGKILL):
        """Kills a process, and returns when everything answers again."""
        os.kill(pid := self.pid(name), how)
        eventually(lambda: self.pid(name) not in (None, pid))
        eventually(self.ready)

    @contextmanager
    def restarted_with(self, names, environment=None, **settings):
        """One or more processes have further settings in the block: cheaper than another stack."""
        names = [names] if isinstance(names, str) else names
        file = self.home.path / "settings.env"
        added = {f"COUNTERFOIL_{k}": value for k, value in settings.items()} | (environment or {})
        file.write_text("".join(f"{k}='{value}'\n" for k, value in added.items()))
        try:
            self._restart(names)
            yield
        finally:
            file.unlink()
            self._restart(names)

    def _restart(self, names):
        pids = {name: self.pid(name) for name in names}
        for pid in pids.values():
            os.kill(pid, signal.SIGTERM)
        eventually(lambda: all(self.pid(name) not in (None, pid) for name, pid in pids.items()))
        eventually(self.ready)

    def frozen(self, name):
        return frozen(psutil.Process(self.pid(name)))

    @contextmanager
    def stopped(self, name):
        """The process is down during the block, because its supervisor stands still."""
        supervisor = psutil.Process(control.status(self.home).supervisor.pid)
        process = psutil.Process(self.pid(name))
        supervisor.suspend()
        try:
            eventually(lambda: stands_still(supervisor.pid))
            process.terminate()
            eventually(lambda: process.status() == psutil.STATUS_ZOMBIE)
            yield
        finally:
            supervisor.resume()
            eventually(lambda: self.pid(name) not in (None, process.pid))
            eventually(self.ready)

    def ready(self):
        return answers(f"{self.url}/readyz")
