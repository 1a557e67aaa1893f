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
from counterfoil_runtime.replica import Replica
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import start_tracing
from tests.runtime.shop.contracts import BOOKS, MESSAGES, SHOP
from tests.runtime.shop.services import Script, numbers, service
from tests.support.processes import stands_still
from tests.support.waiting import soon

SHORT_DELAYS = {"lease_seconds": 1.5, "retry_seconds": 0.05, "sweep_seconds": 0.3}


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """These tests have their own servers, since they kill them and delete their files."""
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
        self.replicas = {}  # by runtime
        self._stack = stack

    def replica(self, name, **settings):
        urls = self.servers.environment_of(name)
        given = {key.removeprefix("COUNTERFOIL_").lower(): url for key, url in urls.items()}
        settings = RuntimeSettings(**given | SHORT_DELAYS | settings)
        replica = Replica(service(name, self.script), settings)
        self.replicas[replica.runtime] = replica
        return replica.running()

    async def start(self, name, **settings):
        runtime = await self._stack.enter_async_context(self.replica(name, **settings))
        await self.replicas[runtime].outbox.stream.ensure()
        return runtime

    async def ask(self, command, **options):
        return await self.caller.ask(command, **{"actor": self.admin} | options)

    async def answers(self, name):
        with suppress(Refusal):
            return await self.ask(CheckHealth(service=name))

    async def count(self, runtime, item):
        return len(await numbers(runtime.ledger, item))

    async def raw_connection(self, name):
        """A plain NATS connection with the service's credentials, and the list of its errors."""
        errors = []

        async def keep(error):
            errors.append(str(error))

        url = self.servers.environment_of(name)["COUNTERFOIL_NATS_URL"]
        connection = await nats.connect(url, inbox_prefix=f"_INBOX.{name}", error_cb=keep)
        self._stack.push_async_callback(connection.close)
        return connection, errors

    @asynccontextmanager
    async def dying_shop(self, moment):
        delays = {f"COUNTERFOIL_{name.upper()}": str(value) for name, value in SHORT_DELAYS.items()}
        environment = os.environ | self.servers.environment_of(SHOP) | delays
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
        """Freezes a server, calls `meanwhile`, kills the server and waits for its restart."""
        child = self.servers.children[server]
        pid = child.process.pid
        os.kill(pid, signal.SIGSTOP)
        try:
            await soon(lambda: stands_still(pid))
            meanwhile()
        finally:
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
