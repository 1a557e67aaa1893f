"""Processes a range of days again, and shows its progress."""

from datetime import date
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.arr_ingest.reprocessing import GetReprocessing, ReprocessDays
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted, check_range
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor

router = section_router("rules")


class _RangeForm(FormModel):
    property: str
    first: date
    last: date


@router.post("/reprocessings")
async def start(form: Posted[_RangeForm], visitor: CurrentVisitor) -> Response:
    check_range("last", form.first, form.last)
    run = await visitor.ask(ReprocessDays(**dict(form)))
    return visitor.redirect(url("rules", "reprocessings", run.id, "progress"))


@router.get("/reprocessings/{reprocessing_id}/progress")
async def show_progress(reprocessing_id: UUID, visitor: CurrentVisitor) -> Response:
    run = await visitor.ask(GetReprocessing(reprocessing_id=reprocessing_id))
    return visitor.render("hotel/reprocessing.html", run=run)
