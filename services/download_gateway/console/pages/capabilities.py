from fastapi import Response

from counterfoil_contracts.orchestrator.capabilities import Kind, ListCapabilities, ReviewCapability
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.values import Paging
from download_gateway.console.forms import Fields, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visit import CurrentVisit

router = section_router("capabilities")


class _Review(Fields):
    name: str
    active: bool | None = None
    reviewed: bool | None = None
    level: Level | None = None


@router.get("")
async def list_capabilities(
    visit: CurrentVisit, kind: Kind | None = None, cursor: str | None = None
) -> Response:
    page = await visit.ask(ListCapabilities(kind=kind, paging=Paging(cursor=cursor, limit=200)))
    return visit.show("system/capabilities.html", capabilities=page, kind=kind)


@router.post("")
async def review(form: Posted[_Review], visit: CurrentVisit, kind: Kind | None = None) -> Response:
    await visit.ask(ReviewCapability(**dict(form)))
    return visit.go(router.prefix, kind=kind, done="saved")
