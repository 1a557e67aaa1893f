"""Which hosts the patrol may talk to. Names are compared as they are written, never looked up."""

from collections.abc import Sequence
from ipaddress import ip_address, ip_network

import httpx2

from counterfoil_contracts.exploration_patrol.targets import TargetNotAllowed


def require_allowed(url: str, allowed: Sequence[str]) -> None:
    try:
        host = httpx2.URL(url).host.lower()
    except httpx2.InvalidURL:
        raise TargetNotAllowed("The target's URL is not valid.") from None
    if not any(_covers(entry, host) for entry in allowed):
        raise TargetNotAllowed(
            f"The host {host or '(none)'} is not allowed as a target. "
            "An operator can add it to COUNTERFOIL_PATROL_HOSTS."
        )


def _covers(entry: str, host: str) -> bool:
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return host.endswith(entry[1:]) if entry.startswith("*.") else host == entry
