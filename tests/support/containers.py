"""A home's servers in the images of docker-compose.yml, where a Docker engine answers.

They take the home's ports and passwords, so tests find them as they find the local ones. A test
that kills a server, or reads its files, starts a local stack of its own.
"""

import os
import socket
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import yaml

from counterfoil.stack import containers
from counterfoil.stack.ports import reserve
from counterfoil.stack.supervisor import Supervisor, servers_of

_COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
_LISTENERS = {"postgres": ["postgres"], "nats": ["nats"], "s3": ["s3", "s3-admin"]}


def engine_answers():
    """Only one on this machine will do, since the ports are on loopback."""
    path = Path(os.getenv("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://"))
    with socket.socket(socket.AF_UNIX) as engine, suppress(OSError):
        if path.is_socket():
            engine.settimeout(5)
            engine.connect(str(path))
            engine.sendall(b"GET /_ping HTTP/1.0\r\n\r\n")
            return b" 200 " in engine.recv(16)
    return False


@contextmanager
def servers_in_containers(home):
    """Gives the environment in which `counterfoil up` takes them for the user's own."""
    from testcontainers.core.container import DockerContainer

    described = yaml.safe_load(_COMPOSE_FILE.read_text())["services"]
    containers.write_files(home, handouts := home.folder("handouts"))
    with ExitStack() as running:
        for name, listeners in _LISTENERS.items():
            server = described[name]
            container = DockerContainer(
                server["image"], command=server["command"], env=server.get("environment")
            )
            for file in (handouts / name).iterdir():
                container.with_copy_into_container(file, f"/run/counterfoil/{file.name}")
            # `with_bind_ports` would publish them on every address.
            container.ports = {
                str(containers.PORTS[each]): ("127.0.0.1", reserve(home, each))
                for each in listeners
            }
            running.enter_context(container)

        postgres, nats, s3 = servers = servers_of(home)
        Supervisor(home, servers).provision()
        keys = {f"{s3.setting}_{s.upper().replace('-', '_')}": s3.url_for(s) for s in s3.services}
        yield keys | {
            postgres.setting: postgres.admin_url(),
            nats.setting: f"nats://{nats.address()}",
            s3.setting: s3.url_for(s3.services[0]),
        }
