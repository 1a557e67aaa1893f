from fastapi import Response

from counterfoil_contracts.orchestrator.capabilities import Kind, ListCapabilities, ReviewCapability
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.values import Paging
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor

router = section_router("capabilities")


class _ReviewForm(FormModel):
    name: str
    active: bool | None = None
    reviewed: bool | None = None
    level: Level | None = None


@router.get("")
async def list_capabilities(
    visitor: CurrentVisitor, kind: Kind | None = None, cursor: str | None = None
) -> Response:
    page = await visitor.ask(ListCapabilities(kind=kind, paging=Paging(cursor=cursor, limit=200)))
    return visitor.render("system/capabilities.html", capabilities=page, kind=kind)


@router.post("")
async def review(
    form: Posted[_ReviewForm], visitor: CurrentVisitor, kind: Kind | None = None
) -> Response:
    await visitor.ask(ReviewCapability(**dict(form)))
    return visitor.redirect(router.prefix, kind=kind, done="saved")
