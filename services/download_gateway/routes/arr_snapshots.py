"""The route that erases a hotel's snapshot, and waits for the outcome."""

from datetime import date

from counterfoil_contracts.arr_ingest.versions import EraseSnapshot, Erasure
from counterfoil_contracts.endpoints import HOTEL_SNAPSHOTS
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router
from download_gateway.routes.arr_days import erased

router = api_router(HOTEL_SNAPSHOTS)


@router.delete("/snapshots/{property}/{as_of}")
async def erase_snapshot(
    property: str, as_of: date, caller: CurrentCaller, version_no: int | None = None
) -> Erasure:
    """Erases one version or all, with their stored files and whatever was made from them."""
    command = EraseSnapshot(property=property, as_of=as_of, version_no=version_no)
    return await erased(caller, command)
