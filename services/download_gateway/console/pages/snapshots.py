"""A hotel's History and Forecast snapshots, and each one with its nights and versions."""

from datetime import date

from fastapi import Response

from counterfoil_contracts.arr_ingest.figure_labels import METRICS, format_value
from counterfoil_contracts.arr_ingest.snapshots import (
    BLOCKS,
    MAIN_METRICS,
    GetSnapshot,
    ListSnapshots,
    RestoreSnapshot,
)
from counterfoil_contracts.arr_ingest.versions import EraseSnapshot
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes.arr_days import erased

router = section_router("snapshots")

_SNAPSHOT = "/{property}/{as_of}"


class ErasureForm(FormModel):
    typed: str
    version_no: int | None = None


@router.get("")
async def list_snapshots(
    paging: WantedPage, visitor: CurrentVisitor, property: str | None = None
) -> Response:
    hotels = [code for code, hotel in (await visitor.properties()).items() if hotel.last_as_of]
    listed = None
    if chosen := property or next(iter(hotels), None):
        listed = await visitor.ask(ListSnapshots(property=chosen, paging=paging))
    return visitor.render("hotel/snapshots.html", hotels=hotels, chosen=chosen, snapshots=listed)


@router.get(_SNAPSHOT)
async def show_snapshot(
    property: str, as_of: date, visitor: CurrentVisitor, version_no: int | None = None
) -> Response:
    snapshot = await visitor.ask(GetSnapshot(property=property, as_of=as_of, version_no=version_no))
    return visitor.render(
        "hotel/snapshot.html",
        snapshot=snapshot,
        versions=await visitor.ask(ListSnapshots(property=property, as_of=as_of)),
        main=MAIN_METRICS,
        blocks=BLOCKS,
        metrics=METRICS,
        format_value=format_value,
    )


@router.post(f"{_SNAPSHOT}/restore")
async def restore(
    property: str, as_of: date, version_no: Posted[int], visitor: CurrentVisitor
) -> Response:
    await visitor.ask(RestoreSnapshot(property=property, as_of=as_of, version_no=version_no))
    return visitor.redirect(url("snapshots", property, as_of), done="restored")


@router.post(f"{_SNAPSHOT}/erase")
async def erase(
    property: str, as_of: date, form: Posted[ErasureForm], visitor: CurrentVisitor
) -> Response:
    if form.typed.strip() != str(as_of):
        raise invalid_field("typed", Text("To erase this snapshot, type {day}.", day=as_of))
    await erased(visitor, EraseSnapshot(property=property, as_of=as_of, version_no=form.version_no))
    return visitor.redirect(router.prefix, property=property, done="snapshot_erased")
