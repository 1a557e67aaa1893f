from datetime import UTC, datetime
from io import BytesIO
from uuid import uuid4

import pytest
from anyio.from_thread import start_blocking_portal

from counterfoil.stack.nats import Nats
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import Origin, SaveFile
from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.objects import Bucket


class Producer:
    """Sends commands to the store as the orchestrator, for an account or for itself."""

    def __init__(self, stack, portal):
        self._portal = portal
        self._nats = Nats(stack.home, installed_services()).url_for(ORCHESTRATOR)
        self.transit = Bucket(stack.s3(ORCHESTRATOR), "counterfoil-transit")

    def ask(self, command, user=None, roles=(), id=None):
        actor = Actor.service(ORCHESTRATOR)
        if user:
            actor = Actor(id=user.id, name=user.name, kind="relayed", roles=roles)

        async def ask():
            bus = Bus(ORCHESTRATOR, self._nats, self.transit)
            await bus.start()
            try:
                return await bus.ask(command, Envelope(id=id or uuid4(), actor=actor, body=None))
            finally:
                await bus.stop()

        return self.run(ask())

    def run(self, coroutine):
        """Every thread uses one event loop, as the runtime's pools expect."""
        return self._portal.call(lambda: coroutine)

    def origin(self, **restrictions):
        return Origin(issuer=ORCHESTRATOR, receipt_id=str(uuid4()), label="Totals", **restrictions)

    def save(self, user, *origins, content=None, **fields):
        content = BytesIO(content or f"Report {uuid4()}".encode())
        blob = self.run(self.transit.put(str(uuid4()), content))
        fields = {"file_name": "report.txt", "written_at": datetime.now(UTC)} | fields
        return self.ask(SaveFile(blob=blob, origins=origins, **fields), user)


@pytest.fixture(scope="session")
def producer(stack):
    with start_blocking_portal() as portal:
        yield Producer(stack, portal)


@pytest.fixture
def owner(stack):
    return stack.user()


@pytest.fixture
def recipient(stack):
    return stack.user()
