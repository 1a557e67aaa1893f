from fastapi import Response

from counterfoil_contracts.orchestrator.expenses import (
    ClaimFilter,
    GetBatch,
    ListBatches,
    ListClaims,
)
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visit import CurrentVisit
from download_gateway.http.caller import WantedPage
from download_gateway.routes import expenses

router = section_router("batches")


@router.get("")
async def list_batches(paging: WantedPage, visit: CurrentVisit) -> Response:
    return visit.show("claims/batches.html", batches=await visit.ask(ListBatches(paging=paging)))


@router.post("")
async def create_batch(visit: CurrentVisit) -> Response:
    return visit.go(url("batches", (await expenses.create_batch(visit)).batch_no))


@router.get("/{batch_no}")
async def show_batch(batch_no: int, paging: WantedPage, visit: CurrentVisit) -> Response:
    batch = await visit.ask(GetBatch(batch_no=batch_no))
    inside = ListClaims(filter=ClaimFilter(everyone=True, batch_no=batch_no), paging=paging)
    return visit.show("claims/batch.html", batch=batch, claims=await visit.ask(inside))


@router.post("/{batch_no}/export")
async def export_batch(batch_no: int, visit: CurrentVisit) -> Response:
    file = (await expenses.export_batch(batch_no, visit)).file
    return visit.go(url("files", file.artifact_id, "revisions", file.revision))


@router.post("/{batch_no}/pay")
async def pay_batch(batch_no: int, visit: CurrentVisit, note: Posted[str] = "") -> Response:
    await expenses.pay_batch(batch_no, visit, expenses.Payment(note=note))
    return visit.go(url("batches", batch_no), done="pay")
