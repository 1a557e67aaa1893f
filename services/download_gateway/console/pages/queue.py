"""Finance's list of everyone's claims, by status."""

from fastapi import Response

from counterfoil_contracts.orchestrator.expenses import ClaimFilter, ClaimStatus, ListClaims
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("queue")


@router.get("")
async def show_queue(
    paging: WantedPage, visitor: CurrentVisitor, status: ClaimStatus = "submitted"
) -> Response:
    wanted = ListClaims(filter=ClaimFilter(everyone=True, status=status), paging=paging)
    return visitor.render("claims/queue.html", claims=await visitor.ask(wanted), status=status)
