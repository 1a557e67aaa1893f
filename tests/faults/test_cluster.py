import asyncio
import json
import signal
from contextlib import contextmanager

import nats
import pytest

from counterfoil.home import Home
from counterfoil.stack.child import Child
from counterfoil.stack.nats import Nats
from counterfoil.stack.ports import port_of, reserve
from counterfoil.stack.programs import nats_server
from counterfoil.stack.server import ProcessSpec
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.subjects import inbox_of, stream_of
from tests.faults.audit import audit
from tests.faults.load import Load
from tests.support.stack import Stack
from tests.support.waiting import eventually

NODES = ("node-1", "node-2", "node-3")


@contextmanager
def cluster(home):
    """Three nodes, with the users that `counterfoil nats-users` prints."""
    routes = {node: f"127.0.0.1:{reserve(home, f'{node} routes')}" for node in NODES}
    nodes = {}
    try:
        for node in NODES:
            config = {
                "server_name": node,
                "listen": f"127.0.0.1:{reserve(home, node)}",
                "jetstream": {"store_dir": str(home.folder(node))},
                "cluster": {
                    "name": "counterfoil",
                    "listen": routes[node],
                    "routes": [f"nats://{address}" for address in routes.values()],
                },
                "authorization": {"users": Nats(home, installed_services()).users()},
            }
            (file := home.folder("config") / f"{node}.conf").write_text(
                json.dumps(config, indent=1)
            )
            argv = [str(nats_server()), "--config", str(file)]
            program = ProcessSpec(node, argv, stop_signal=signal.SIGKILL)
            nodes[node] = Child(home, program, changed=lambda: None)
        yield nodes
    finally:
        stop(nodes.values())


def stop(nodes):
    for node in nodes:
        node.request_stop()
        node.wait_until_stopped(5)


def placement(home, service):
    """Which node leads the service's stream, and which follow."""

    async def ask():
        url = Nats(home, installed_services()).url_for(service)
        async with await nats.connect(url.split(","), inbox_prefix=inbox_of(service)) as connection:
            return (await connection.jetstream().stream_info(stream_of(service))).cluster

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(ask())


@pytest.mark.long
def test_work_goes_on_when_a_cluster_of_three_loses_a_node(tmp_path):
    home = Home(tmp_path)
    with cluster(home) as nodes:
        urls = ",".join(f"nats://127.0.0.1:{port_of(home, node)}" for node in NODES)
        (home.path / "settings.env").write_text(f"COUNTERFOIL_NATS_URL={urls}")
        with (
            Stack(home.path, {"STREAM_REPLICAS": 3, "SWEEP_SECONDS": 2}) as stack,
            Load(stack, [stack.url]) as load,
        ):
            before = placement(home, "arr-ingest")
            assert len(before.replicas) == 2
            with load.running(desks=6):
                eventually(lambda: len(load.journal.operations) > 20)
                stop([nodes.pop(before.leader)])
            with load.running(desks=6):
                pass  # every kind of errand once more, from start to end on two nodes

            assert audit(stack, load) == []
            assert stack.ready()
            assert not stack.sql("arr-ingest", "SELECT 1 FROM outbox WHERE round > 0")
