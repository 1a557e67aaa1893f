from fastapi import Response

from counterfoil_contracts.orchestrator.expenses import ClaimFilter, ClaimStatus, ListClaims
from download_gateway.console.routing import section_router
from download_gateway.console.visit import CurrentVisit
from download_gateway.http.caller import WantedPage

router = section_router("queue")


@router.get("")
async def show_queue(
    paging: WantedPage, visit: CurrentVisit, status: ClaimStatus = "submitted"
) -> Response:
    wanted = ListClaims(filter=ClaimFilter(everyone=True, status=status), paging=paging)
    return visit.show("claims/queue.html", claims=await visit.ask(wanted), status=status)
