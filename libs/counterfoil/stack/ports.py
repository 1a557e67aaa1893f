"""Loopback ports. A home reuses its ports at each start, if they are still free."""

import json
import random
import socket

from counterfoil.home import Home, write_private

# Below the range of outgoing connections, one of which could take a port during a restart.
_RANGE = range(20_000, 32_000)


def is_free(port: int, host: str = "127.0.0.1") -> bool:
    try:
        socket.create_server((host, port)).close()
    except OSError:
        return False
    return True


def _saved_ports(home: Home) -> dict[str, int]:
    file = home.folder("config") / "ports.json"
    return dict(json.loads(file.read_text())) if file.exists() else {}


def port_of(home: Home, name: str) -> int:
    return _saved_ports(home)[name]


def reserve(home: Home, name: str, *, prefer: int | None = None) -> int:
    ports = _saved_ports(home)
    last = ports.pop(name, prefer)
    candidates = [*([last] if last else []), *random.sample(_RANGE, 200)]
    ports[name] = next(p for p in candidates if p not in ports.values() and is_free(p))
    write_private(home.folder("config") / "ports.json", json.dumps(ports))
    return ports[name]
