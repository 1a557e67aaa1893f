"""A property's month as a calendar, and each day with its versions and rows."""

from calendar import Calendar, monthrange
from datetime import date, timedelta
from typing import Annotated

from fastapi import Query, Response

from counterfoil_contracts.arr_ingest.days import GetDay, Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations
from counterfoil_contracts.arr_ingest.periods import Dimension, GetPeriod
from counterfoil_contracts.arr_ingest.versions import (
    CompareVersions,
    ListVersions,
    ReprocessDay,
    RestoreVersion,
)
from counterfoil_contracts.console import job_page
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visit import CurrentVisit
from download_gateway.http.caller import WantedPage
from download_gateway.routes import arr_days
from download_gateway.routes.arr_days import ThisDay

router = section_router("days")

_DAY = "/{property}/{business_date}"
Month = Annotated[date | None, Query(gt=date(1900, 1, 1), lt=date(3000, 1, 1))]


@router.get("")
async def show_month(
    visit: CurrentVisit, property: str | None = None, month: Month = None, by: Dimension = "channel"
) -> Response:
    known = await visit.properties()
    if not known:
        return visit.show("hotel/no_days.html")
    if (hotel := known.get(property or next(iter(known)))) is None:
        raise NotFound(f"You have no property {property}.")
    first = (month or hotel.last_day).replace(day=1)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    period = GetPeriod(property=hotel.property, first=first, last=last, by=by)
    daily = await visit.ask(period.model_copy(update={"by": "business_date"}))
    return visit.show(
        "hotel/month.html",
        properties=known,
        period=await visit.ask(period),
        daily=daily,
        weeks=Calendar().monthdatescalendar(first.year, first.month),
        # Today's file is not due yet, and none is owed for the time before the first.
        missing=[day for day in daily.missing_days if hotel.first_day < day < visit.today],
        earlier=first - timedelta(1),
        later=last + timedelta(1),
    )


@router.get(_DAY)
async def show_day(day: ThisDay, visit: CurrentVisit, version_no: int | None = None) -> Response:
    return visit.show(
        "hotel/day.html",
        day=await visit.ask(GetDay(**dict(day), version_no=version_no)),
        versions=await visit.ask(ListVersions(**dict(day))),
    )


@router.get(f"{_DAY}/rows")
async def show_rows(
    day: ThisDay,
    version_no: int,
    paging: WantedPage,
    visit: CurrentVisit,
    outcome: Outcome | None = None,
    number: str = "",
) -> Response:
    wanted = FindReservations(
        **dict(day),
        version_no=version_no,
        outcomes=(outcome,) if outcome else (),
        number=number.strip() or None,
        paging=paging,
    )
    return visit.show("hotel/rows.html", wanted=wanted, rows=await visit.ask(wanted))


@router.get(f"{_DAY}/differences")
async def compare(day: ThisDay, before: int, after: int, visit: CurrentVisit) -> Response:
    compared = CompareVersions(**dict(day), before=before, after=after)
    return visit.show("hotel/compare.html", compared=compared, changes=await visit.ask(compared))


@router.post(f"{_DAY}/restore")
async def restore(day: ThisDay, version_no: Posted[int], visit: CurrentVisit) -> Response:
    await visit.ask(RestoreVersion(**dict(day), version_no=version_no))
    return visit.go(url("days", day.property, day.business_date), done="restored")


@router.post(f"{_DAY}/reprocess")
async def reprocess(day: ThisDay, visit: CurrentVisit) -> Response:
    return visit.go(job_page((await visit.ask(ReprocessDay(**dict(day)))).job_id))


@router.post(f"{_DAY}/erase")
async def erase(day: ThisDay, typed: Posted[str], visit: CurrentVisit) -> Response:
    if typed.strip() != str(day.business_date):
        raise InvalidRequest(f"To erase this day, type {day.business_date}.")
    await arr_days.erase_day(day, visit)
    return visit.go(router.prefix, done="erased")
