import asyncio
import os
import signal
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from uuid import uuid4

import nats
import pytest

from counterfoil.home import Home
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.supervisor import Supervisor
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.operations import CheckHealth
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import start_tracing
from tests.runtime.shop.contracts import BOOKS, MESSAGES, SHOP
from tests.runtime.shop.services import Script, numbers, service
from tests.support.waiting import soon

HURRIED = {"lease_seconds": 1.5, "retry_seconds": 0.05, "sweep_seconds": 0.3}


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Servers of their own, since these tests kill them and delete their files."""
    start_tracing("tests")
    home, names = Home(tmp_path_factory.mktemp("servers")), [SHOP, BOOKS, GATEWAY]
    supervisor = Supervisor(
        home, [Postgres(home, names), Nats(home, names, MESSAGES), Garage(home, names)]
    )
    with supervisor.servers_running():
        supervisor.home = home
        yield supervisor


class Market:
    """Starts replicas in this process, and stops them when the test ends."""

    admin = Actor(id=uuid4(), name="admin", kind="person", roles=("admin",))

    def __init__(self, servers, stack):
        self.servers = servers
        self.script = Script()
        self._stack = stack

    def replica(self, name, **settings):
        urls = self.servers.environment_of(name)
        given = {key.removeprefix("COUNTERFOIL_").lower(): url for key, url in urls.items()}
        settings = RuntimeSettings(**given, **HURRIED | settings)
        return Runtime(service(name, self.script), settings).running()

    async def start(self, name, **settings):
        runtime = await self._stack.enter_async_context(self.replica(name, **settings))
        await runtime.outbox.stream.ensure()
        return runtime

    async def ask(self, command, **options):
        return await self.caller.ask(command, **{"actor": self.admin} | options)

    async def answers(self, name):
        with suppress(Refusal):
            return await self.ask(CheckHealth(service=name))

    async def count(self, runtime, item):
        return len(await numbers(runtime.ledger, item))

    async def raw_connection(self, name):
        """NATS with a service's credentials and none of the runtime's care. It keeps its errors."""
        errors = []

        async def keep(error):
            errors.append(str(error))

        url = self.servers.environment_of(name)["COUNTERFOIL_NATS_URL"]
        connection = await nats.connect(url, inbox_prefix=f"_INBOX.{name}", error_cb=keep)
        self._stack.push_async_callback(connection.close)
        return connection, errors

    @asynccontextmanager
    async def dying_shop(self, moment):
        hurried = {f"COUNTERFOIL_{name.upper()}": str(value) for name, value in HURRIED.items()}
        environment = os.environ | self.servers.environment_of(SHOP) | hurried
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tests.runtime.shop.dying", moment, env=environment
        )
        try:
            await soon(lambda: self.answers(SHOP))
            yield
            assert await asyncio.wait_for(process.wait(), 30) == -signal.SIGKILL
        finally:
            with suppress(ProcessLookupError):
                process.kill()

    async def restart(self, server, meanwhile=lambda: None):
        """Stops a server dead, does something to its files, and has it started again."""
        child = self.servers.children[server]
        pid = child.process.pid
        os.kill(pid, signal.SIGSTOP)
        meanwhile()
        os.kill(pid, signal.SIGKILL)
        await soon(lambda: child.process.pid not in (None, pid))


@pytest.fixture
async def market(servers):
    async with AsyncExitStack() as stack:
        market = Market(servers, stack)
        market.caller = await market.start(GATEWAY)
        yield market


@pytest.fixture
def item():
    return uuid4().hex
