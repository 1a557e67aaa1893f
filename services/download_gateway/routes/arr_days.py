"""Routes that change a hotel's day or snapshot, and then wait for the outcome."""

from datetime import date
from typing import Annotated

from fastapi import Depends

from counterfoil_contracts.arr_ingest.jobs import GetJob, Job
from counterfoil_contracts.arr_ingest.versions import (
    EraseDay,
    EraseSnapshot,
    Erasure,
    GetErasure,
    OfDay,
    ReprocessDay,
)
from counterfoil_contracts.endpoints import HOTEL_DAYS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TimedOut
from counterfoil_contracts.values import Wait
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import api_router

router = api_router(HOTEL_DAYS)

_DAY = "/days/{property}/{business_date}"


async def _day(property: str, business_date: date) -> OfDay:
    return OfDay(property=property, business_date=business_date)


ThisDay = Annotated[OfDay, Depends(_day)]


@router.delete(_DAY)
async def erase_day(day: ThisDay, caller: CurrentCaller) -> Erasure:
    """Answers once artifact-store has committed the withdrawal of what was made from the day."""
    return await erased(caller, EraseDay(**dict(day)))


async def erased(caller: Caller, command: EraseDay | EraseSnapshot) -> Erasure:
    begun = await caller.ask(command)
    erasure = await caller.ask(GetErasure(erasure_id=begun.id, wait=30))
    if erasure.withdrawn_at is None:
        raise TimedOut(
            Text(
                "The day is erased, but artifact-store has yet to withdraw its files. "
                "That goes on by itself; repeat the request to see it end."
            )
        )
    return erasure


@router.post(f"{_DAY}/reprocess")
async def reprocess_day(
    day: ThisDay, caller: CurrentCaller, version_no: int | None = None, wait: Wait = 0
) -> Job:
    accepted = await caller.ask(ReprocessDay(**dict(day), version_no=version_no))
    return await caller.ask(GetJob(job_id=accepted.job_id, wait=wait))
