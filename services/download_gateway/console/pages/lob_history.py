"""A LOB's versions: looking at one beside the live one, and restoring it."""

import asyncio

from fastapi import Response

from counterfoil_contracts.supervisor_router.lobs import GetLob, ListLobVersions, RestoreLob
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted
from download_gateway.console.lob_versions import changed_agents, changed_lines, sop_lines
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes import routing

router = section_router("routing")


@router.get("/{lob}/versions")
async def list_versions(lob: str, paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render(
        "routing/versions.html",
        lob=await visitor.ask(GetLob(lob=lob)),
        versions=await visitor.ask(ListLobVersions(lob=lob, paging=paging)),
    )


@router.get("/{lob}/versions/{version_no}")
async def show_version(lob: str, version_no: int, visitor: CurrentVisitor) -> Response:
    version = await routing.get_lob(lob, visitor, version_no)
    live = await routing.get_lob(lob, visitor)
    return visitor.render(
        "routing/version.html",
        lob=live,
        version=version,
        lines=sop_lines(version),
        changed_agents=changed_agents(live, version),
        passages=await asyncio.to_thread(changed_lines, live, version),
    )


@router.post("/{lob}/restore")
async def restore(
    lob: str, version_no: Posted[int], replaces: Posted[int], visitor: CurrentVisitor
) -> Response:
    await visitor.ask(RestoreLob(lob=lob, version_no=version_no, replaces=replaces))
    return visitor.redirect(url("routing", lob), done="restored")
