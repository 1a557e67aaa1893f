"""Which hosts a URL that an operator has set may lead to."""

import asyncio
import socket
from collections.abc import Sequence
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address

from counterfoil_contracts.supervisor_router.lobs import SourceNotAllowed

# Clouds hand out credentials at link-local addresses, and Alibaba and AWS at these two as well.
_METADATA = {ip_address("100.100.100.200"), ip_address("fd00:ec2::254")}


def is_off_limits(text: str) -> bool:
    """Loopback and private addresses are not: that is where a company's agents run."""
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    special = address.is_link_local or address.is_multicast or address.is_unspecified
    return special or address in _METADATA


async def addresses_of(host: str, allowed: Sequence[str]) -> list[str]:
    """The caller connects to these, so that a second look-up can't give others."""
    if allowed and not any(fnmatchcase(host, pattern) for pattern in allowed):
        raise SourceNotAllowed(f"{host} is not among COUNTERFOIL_ROUTER_ALLOWED_HOSTS.")
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    if any(map(is_off_limits, addresses)):
        raise SourceNotAllowed(f"{host} is a link-local or special address. Name an ordinary host.")
    return addresses
