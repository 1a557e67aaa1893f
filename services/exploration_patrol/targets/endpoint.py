"""Requests to an outside target, with its headers, its secrets and the header that marks a test."""

import json
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

import httpx2

from counterfoil_contracts.exploration_patrol.targets import (
    OutsideTarget,
    TargetFailed,
    TargetNotAllowed,
)
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import HttpPolicy, http_client, require_success
from counterfoil_runtime.telemetry import carrier
from exploration_patrol.settings import PatrolSettings


def secret_headers(target: OutsideTarget, settings: PatrolSettings) -> dict[str, str]:
    values = {}
    for header, name in target.secret_headers.items():
        if (secret := settings.patrol_secrets.get(name.lower())) is None:
            setting = f"COUNTERFOIL_PATROL_SECRETS__{name.upper()}"
            cause = Text("The setting {setting} is not set.", setting=setting)
            raise TargetNotAllowed(cause, field="secret_headers")
        values[header] = secret.get_secret_value()
    return values


@dataclass(frozen=True)
class TargetEndpoint:
    policy: HttpPolicy
    headers: dict[str, str]

    @classmethod
    def of(cls, target: OutsideTarget, settings: PatrolSettings, session_id: UUID) -> Self:
        headers = {"User-Agent": "counterfoil-patrol"} | target.headers
        headers |= secret_headers(target, settings) | carrier()
        return cls(settings.target_policy, headers | {"X-Counterfoil-Test": str(session_id)})

    async def post(self, url: str, body: object) -> list[Any]:
        """The response's JSON, or that of each server-sent event in it.

        Each message has its own client, so no cookie passes from one conversation to the next.
        """
        async with (
            http_client(self.policy, self.headers) as http,
            http.stream("POST", url, json=body) as response,
        ):
            require_success(response)
            try:
                if response.headers.get("content-type", "").startswith("text/event-stream"):
                    return await _events(response)
                return [json.loads(await response.aread())]
            except (ValueError, RecursionError):
                raise TargetFailed(Text("The target's answer is not JSON.")) from None
            except httpx2.SSEError:
                raise TargetFailed(Text("The target's stream has an unreadable event.")) from None


async def _events(response: httpx2.Response) -> list[Any]:
    events = []
    async for event in httpx2.EventSource(response):
        if event.data == "[DONE]":
            break
        if event.event == "error":
            raise TargetFailed(Text("The target's stream ended in an error event."))
        try:
            events.append(event.json() if event.data.startswith(("{", "[")) else event.data)
        except (ValueError, RecursionError):
            events.append(event.data)
    return events
