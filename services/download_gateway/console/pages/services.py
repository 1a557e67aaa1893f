import asyncio
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.operations import ListParked, ReplayParked
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.routes.system import KnownService, states_of_services

router = section_router("services")


@router.get("")
async def show_services(visitor: CurrentVisitor) -> Response:
    states = await states_of_services(visitor.gateway.runtime)
    ready = [service for service, state in states.items() if state == "ready"]
    pages = await asyncio.gather(
        *(visitor.optional(visitor.ask(ListParked(service=name))) for name in ready)
    )
    parked = {service: page for service, page in zip(ready, pages, strict=True) if page}
    return visitor.render("system/services.html", states=states, parked=parked)


@router.post("/{service}/parked/{parked_id}/replay")
async def replay(service: KnownService, parked_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(ReplayParked(service=service, parked_id=parked_id))
    return visitor.redirect(router.prefix, done="replayed")
