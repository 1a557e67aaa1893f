"""Stops two installations from using the same data on external servers.

On one bus, each would answer the other's commands. In the same buckets, each would delete the
other's files as unreferenced. So a home marks the data that it uses, and refuses another's.
"""

from collections.abc import Sequence

from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import Server, StackError


def check_ownership(servers: Sequence[Server]) -> None:
    """Call it before provisioning, which marks a server. Raises `NotReady`."""
    if not (external := [server for server in servers if server.external_url]):
        return
    for server in external:
        server.refuse_another_owner()
    if not any(isinstance(server, Postgres) and server.in_use() for server in servers):
        for server in external:
            if server.in_use():
                raise StackError(
                    f"The server at {server.setting} holds data of an installation, but the "
                    f"database has no ledgers. {server.remedy} Or, if the data is this one's, "
                    f"name its database in {Postgres.setting}."
                )


def adopt(servers: Sequence[Server]) -> list[str]:
    """Marks the user's servers as this home's, and returns the settings that name them."""
    if not (external := [server for server in servers if server.external_url]):
        raise StackError("This home names no server of yours, so there is nothing to adopt.")
    for server in external:
        server.write_mark()
    return [server.setting for server in external]
