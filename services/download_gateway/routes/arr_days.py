from datetime import date
from typing import Annotated

from fastapi import Depends, Query

from counterfoil_contracts.arr_ingest.days import Day, GetDay, Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation
from counterfoil_contracts.arr_ingest.jobs import GetJob, Job
from counterfoil_contracts.arr_ingest.periods import (
    Dimension,
    GetPeriod,
    KnownProperty,
    ListProperties,
    Period,
)
from counterfoil_contracts.arr_ingest.versions import (
    CompareVersions,
    Comparison,
    DayVersion,
    EraseDay,
    Erasure,
    GetErasure,
    ListVersions,
    OfDay,
    ReprocessDay,
    RestoreVersion,
)
from counterfoil_contracts.refusals import TimedOut
from counterfoil_contracts.values import Page, Wait
from download_gateway.http.caller import CurrentCaller, WantedPage
from download_gateway.http.routing import api_router

router = api_router("Hotel days", "/api/v1/arr")

_DAY = "/days/{property}/{business_date}"


async def _day(property: str, business_date: date) -> OfDay:
    return OfDay(property=property, business_date=business_date)


ThisDay = Annotated[OfDay, Depends(_day)]


@router.get("/properties")
async def list_properties(paging: WantedPage, caller: CurrentCaller) -> Page[KnownProperty]:
    return await caller.ask(ListProperties(paging=paging))


@router.get("/days/{property}")
async def get_period(
    property: str,
    first: Annotated[date, Query(alias="from")],
    last: Annotated[date, Query(alias="to")],
    caller: CurrentCaller,
    by: Dimension = "channel",
) -> Period:
    return await caller.ask(GetPeriod(property=property, first=first, last=last, by=by))


@router.get("/reservations")
async def find_reservations(
    paging: WantedPage,
    caller: CurrentCaller,
    number: str | None = None,
    property: str | None = None,
    business_date: date | None = None,
    version_no: int | None = None,
    outcome: Annotated[tuple[Outcome, ...], Query()] = (),
) -> Page[Reservation]:
    query = FindReservations(
        number=number,
        property=property,
        business_date=business_date,
        version_no=version_no,
        outcomes=outcome,
        paging=paging,
    )
    return await caller.ask(query)


@router.get(_DAY)
async def get_day(day: ThisDay, caller: CurrentCaller, version_no: int | None = None) -> Day:
    return await caller.ask(GetDay(**dict(day), version_no=version_no))


@router.delete(_DAY)
async def erase_day(day: ThisDay, caller: CurrentCaller) -> Erasure:
    """Answers once artifact-store has committed the withdrawal of what was made from the day."""
    begun = await caller.ask(EraseDay(**dict(day)))
    erasure = await caller.ask(GetErasure(erasure_id=begun.id, wait=30))
    if erasure.withdrawn_at is None:
        raise TimedOut(
            "The day is erased, but artifact-store has yet to withdraw its files. "
            "That goes on by itself; repeat the request to see it end."
        )
    return erasure


@router.get(f"{_DAY}/versions")
async def list_versions(
    day: ThisDay, paging: WantedPage, caller: CurrentCaller
) -> Page[DayVersion]:
    return await caller.ask(ListVersions(**dict(day), paging=paging))


@router.post(f"{_DAY}/versions/{{version_no}}/restore")
async def restore_version(day: ThisDay, version_no: int, caller: CurrentCaller) -> DayVersion:
    return await caller.ask(RestoreVersion(**dict(day), version_no=version_no))


@router.get(f"{_DAY}/comparison")
async def compare_versions(
    day: ThisDay, before: int, caller: CurrentCaller, after: int | None = None
) -> Comparison:
    return await caller.ask(CompareVersions(**dict(day), before=before, after=after))


@router.post(f"{_DAY}/reprocess")
async def reprocess_day(
    day: ThisDay, caller: CurrentCaller, version_no: int | None = None, wait: Wait = 0
) -> Job:
    accepted = await caller.ask(ReprocessDay(**dict(day), version_no=version_no))
    return await caller.ask(GetJob(job_id=accepted.job_id, wait=wait))
