"""Health probes, and each service's parked work."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, Request

from counterfoil_contracts.endpoints import SYSTEM
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.operations import CheckHealth, ListParked, Parked, ReplayParked
from counterfoil_contracts.refusals import NotFound, Refusal, Unavailable
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.runtime import Runtime
from download_gateway.http.caller import CurrentCaller, WantedPage
from download_gateway.http.routing import api_router

probes = APIRouter(tags=["System"])
router = api_router(SYSTEM)

_SERVICES = installed_services()


class _Health(Model):
    faults: tuple[Text, ...] = ()


def is_probe(scope: Mapping[str, Any]) -> bool:
    return scope.get("path") in ("/healthz", "/readyz")


async def _known(service: str) -> str:
    if service not in _SERVICES:
        raise NotFound(Text("The services are {names}.", names=list(_SERVICES)))
    return service


KnownService = Annotated[str, Depends(_known)]


@probes.get("/healthz")
async def alive() -> Done:
    """Answers while the gateway's process runs."""
    return Done()


@probes.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """Answers 200 when every service reaches its ledger, bucket and stream, and 503 otherwise."""
    refusals = await _health_of_services(request.app.state.gateway.runtime)
    if waiting := {service: refusal for service, refusal in refusals.items() if refusal}:
        faults = {f for each in waiting.values() for f in _Health(**each.members).faults}
        detail = Text.sentences([Text("Not ready: {names}.", names=list(waiting)), *sorted(faults)])
        raise Unavailable(detail, services=_states(refusals))
    return _states(refusals)


async def states_of_services(runtime: Runtime) -> dict[str, str]:
    return _states(await _health_of_services(runtime))


async def _health_of_services(runtime: Runtime) -> dict[str, Refusal | None]:
    async def check(service: str) -> Refusal | None:
        try:
            await runtime.ask(CheckHealth(service=service))
        except Refusal as refusal:
            return refusal
        return None

    return dict(zip(_SERVICES, await asyncio.gather(*map(check, _SERVICES)), strict=True))


def _states(refusals: Mapping[str, Refusal | None]) -> dict[str, str]:
    return {service: refusal.code if refusal else "ready" for service, refusal in refusals.items()}


@router.get("/services/{service}/parked")
async def list_parked(
    service: KnownService, paging: WantedPage, caller: CurrentCaller
) -> Page[Parked]:
    return await caller.ask(ListParked(service=service, paging=paging))


@router.post("/services/{service}/parked/{parked_id}/replay")
async def replay_parked(service: KnownService, parked_id: UUID, caller: CurrentCaller) -> Done:
    return await caller.ask(ReplayParked(service=service, parked_id=parked_id))
