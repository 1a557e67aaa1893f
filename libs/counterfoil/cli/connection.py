"""The one client that a command uses."""

from functools import cache

from counterfoil import Client


@cache
def api() -> Client:
    """Opened at its first use, since `--help` and commands such as `up` need no gateway."""
    return Client.from_environment()


def close() -> None:
    if api.cache_info().currsize:
        api().close()
        api.cache_clear()
