"""Finds and reads an A2A agent's card, in protocol 1.0 or 0.3, with the official SDK.

The SDK takes 30 MB, so it is imported on first use.
"""

import asyncio
import importlib
import logging
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

import httpx2

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import (
    BadResponse,
    HttpPolicy,
    http_client,
    parse_url,
    status_error,
)

if TYPE_CHECKING:
    from a2a.types import AgentCard

logging.getLogger("a2a").setLevel(logging.CRITICAL)  # its records quote whole messages

BINDINGS = ("JSONRPC", "HTTP+JSON")

_LOCALHOST = ("localhost", "127.0.0.1", "::1")
_CARD_PATH = "/.well-known/agent-card.json"
_PROTECTED = (401, 403)
_DOWN = (429, 502, 503, 504)


class CardProtected(BadResponse):
    """The card is shown only to a caller with credentials."""


async def read_card(
    url: str, policy: HttpPolicy, headers: Mapping[str, str] | None = None
) -> "AgentCard":
    """`url` is the card's own, or the agent's. Raises `OutboundError`."""
    await import_sdk()
    given, statuses = parse_url(url), list[int]()
    async with http_client(policy, headers) as http:
        for location in _card_locations(given):
            async with http.stream("GET", location) as response:
                card = await _card_in(response)
            # An agent whose card is protected must not be mistaken for another at its host's root.
            at_root = location.path == _CARD_PATH
            in_doubt = at_root and any(status in _PROTECTED for status in statuses)
            if card and (not in_doubt or _serves(card, given)):
                return card
            status = response.status_code
            # Nor must one that is down.
            if status in _DOWN or (status >= 500 and location != given):
                raise status_error(status)
            statuses.append(status)
    if denied := [status for status in statuses if status in _PROTECTED]:
        raise CardProtected(status_error(denied[0]).detail)
    if 200 in statuses:
        raise BadResponse(Text("The server's answer is not an A2A card."))
    raise status_error(statuses[0])


async def import_sdk() -> None:
    # The SDK's own spans are deprecated, and they quote an agent's errors.
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    await asyncio.to_thread(importlib.import_module, "a2a.client")


def names_of(host: str) -> tuple[str, ...]:
    return _LOCALHOST if host in _LOCALHOST else (host,)


def _serves(card: "AgentCard", url: httpx2.URL) -> bool:
    """Whether a message goes to `url` or below it, whichever interface is chosen."""
    usable = [each.url for each in card.supported_interfaces if each.protocol_binding in BINDINGS]
    return bool(usable) and all(_is_under(parse_url(each), url) for each in usable)


def _is_under(inner: httpx2.URL, outer: httpx2.URL) -> bool:
    return (
        inner.host in names_of(outer.host)
        and inner.port == outer.port
        and f"{inner.path}/".startswith(f"{outer.path.rstrip('/')}/")
        and set(outer.params.multi_items()) <= set(inner.params.multi_items())
    )


def _card_locations(url: httpx2.URL) -> list[httpx2.URL]:
    """A card is below the URL, at the URL itself, or else at its host's root."""
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if path.endswith(".json") or "/.well-known/" in path:
        return [url]
    below, at_root = (url.copy_with(raw_path=f"{each}{_CARD_PATH}".encode()) for each in (path, ""))
    # A query may say which of several agents is meant.
    return list(dict.fromkeys([url, below, at_root] if url.query else [below, url, at_root]))


async def _card_in(response: httpx2.Response) -> "AgentCard | None":
    from a2a.client.card_resolver import parse_agent_card

    if not response.is_success or "event-stream" in response.headers.get("Content-Type", ""):
        return None
    await response.aread()
    try:
        card = parse_agent_card(response.json())
    except Exception:  # the SDK's parser raises errors of several libraries
        return None
    return card if card.skills or card.supported_interfaces else None
