"""The one way out to a target: allowed hosts only, no redirects, a test marker, a size limit."""

import json
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from uuid import UUID

import httpx2

from counterfoil_contracts.exploration_patrol.targets import (
    OutsideTarget,
    TargetFailed,
    TargetNotAllowed,
)
from counterfoil_runtime.telemetry import carrier
from exploration_patrol.settings import PatrolSettings
from exploration_patrol.targets.hosts import require_allowed

MAX_ANSWER_BYTES = 2 * 1024 * 1024


def new_client() -> httpx2.AsyncClient:
    """It keeps no cookies, which would carry one conversation into the next."""
    return httpx2.AsyncClient(
        timeout=None,
        trust_env=False,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        headers={"User-Agent": "counterfoil-patrol", "Accept-Encoding": "identity"},
    )


def secrets_of(target: OutsideTarget, settings: PatrolSettings) -> dict[str, str]:
    values = {}
    for header, name in target.secret_headers.items():
        if (secret := settings.patrol_secrets.get(name.lower())) is None:
            raise TargetNotAllowed(
                f"The setting COUNTERFOIL_PATROL_SECRETS__{name.upper()} is not set."
            )
        values[header] = secret.get_secret_value()
    return values


@dataclass(frozen=True)
class Wire:
    client: httpx2.AsyncClient
    settings: PatrolSettings
    target: OutsideTarget
    session_id: UUID

    async def call(self, url: str, body: object = None, **headers: str) -> list[Any]:
        """The JSON of the answer, or of each event in a stream. Without a body it is a GET."""
        require_allowed(url, self.settings.patrol_hosts)
        headers |= self.target.headers | secrets_of(self.target, self.settings) | carrier()
        headers["X-Counterfoil-Test"] = str(self.session_id)
        method = "GET" if body is None else "POST"
        try:
            async with self.client.stream(method, url, json=body, headers=headers) as response:
                if response.is_redirect:
                    raise TargetFailed("The target redirects, and redirects are not followed.")
                if not response.is_success:
                    raise TargetFailed(f"The target answered with HTTP {response.status_code}.")
                if response.headers.get("content-type", "").startswith("text/event-stream"):
                    return await _events(response)
                return [await _document(response)]
        except httpx2.HTTPError as error:
            raise TargetFailed(f"The target was out of reach: {type(error).__name__}.") from None


async def _document(response: httpx2.Response) -> Any:
    received = bytearray()
    async for chunk in response.aiter_bytes():
        received += chunk
        _require_small(len(received))
    try:
        return json.loads(received)
    except (ValueError, RecursionError):
        raise TargetFailed("The target's answer is not JSON.") from None


async def _events(response: httpx2.Response) -> list[Any]:
    events = []
    async for event in httpx2.EventSource(response):
        _require_small(response.num_bytes_downloaded)
        if event.data == "[DONE]":
            break
        if event.event == "error":
            raise TargetFailed("The target's stream ended in an error event.")
        try:
            events.append(event.json() if event.data.startswith(("{", "[")) else event.data)
        except (ValueError, RecursionError):
            events.append(event.data)
    return events


def _require_small(size: int) -> None:
    if size > MAX_ANSWER_BYTES:
        raise TargetFailed(f"The target's answer is longer than {MAX_ANSWER_BYTES:,} bytes.")
