"""A property's month as a calendar, and each day with its versions and rows."""

from calendar import Calendar, monthrange
from datetime import date, timedelta
from typing import Annotated

from babel.dates import get_day_names
from fastapi import Query, Response

from counterfoil_contracts.arr_ingest.days import GetDay, Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations
from counterfoil_contracts.arr_ingest.periods import Dimension, GetPeriod
from counterfoil_contracts.arr_ingest.reprocessing import GetDayRules
from counterfoil_contracts.arr_ingest.versions import (
    CompareVersions,
    ListVersions,
    ReprocessDay,
    RestoreVersion,
)
from counterfoil_contracts.console import job_page
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted
from download_gateway.console.language import page_language
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes import arr_days
from download_gateway.routes.arr_days import ThisDay

router = section_router("days")

_DAY = "/{property}/{business_date}"
Month = Annotated[date | None, Query(gt=date(1900, 1, 1), lt=date(3000, 1, 1))]


@router.get("")
async def show_month(
    visitor: CurrentVisitor,
    property: str | None = None,
    month: Month = None,
    by: Dimension = "channel",
) -> Response:
    known = await visitor.properties()
    if not known:
        return visitor.render("hotel/no_days.html")
    with_days = (name for name, hotel in known.items() if hotel.last_day)
    if (hotel := known.get(property or next(with_days, min(known)))) is None:
        raise NotFound(Text("You have no property {property}.", property=property))
    first = (month or hotel.last_day or visitor.today).replace(day=1)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    period = GetPeriod(property=hotel.property, first=first, last=last, by=by)
    daily = await visitor.ask(period.model_copy(update={"by": "business_date"}))
    # Today's file is not due yet, and none is expected before the hotel's first day.
    began = hotel.first_day or date.max
    return visitor.render(
        "hotel/month.html",
        properties=known,
        period=await visitor.ask(period),
        daily=daily,
        under=await visitor.ask(GetDayRules(**dict(period))),
        weekdays=get_day_names("abbreviated", locale=page_language(visitor.request)),
        weeks=Calendar().monthdatescalendar(first.year, first.month),
        missing=[day for day in daily.missing_days if began < day < visitor.today],
        earlier=first - timedelta(1),
        later=last + timedelta(1),
    )


@router.get(_DAY)
async def show_day(
    day: ThisDay, visitor: CurrentVisitor, version_no: int | None = None
) -> Response:
    return visitor.render(
        "hotel/day.html",
        day=await visitor.ask(GetDay(**dict(day), version_no=version_no)),
        versions=await visitor.ask(ListVersions(**dict(day))),
    )


@router.get(f"{_DAY}/rows")
async def show_rows(
    day: ThisDay,
    version_no: int,
    paging: WantedPage,
    visitor: CurrentVisitor,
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
    return visitor.render("hotel/rows.html", wanted=wanted, rows=await visitor.ask(wanted))


@router.get(f"{_DAY}/differences")
async def compare(day: ThisDay, before: int, after: int, visitor: CurrentVisitor) -> Response:
    compared = CompareVersions(**dict(day), before=before, after=after)
    return visitor.render(
        "hotel/compare.html", compared=compared, changes=await visitor.ask(compared)
    )


@router.post(f"{_DAY}/restore")
async def restore(day: ThisDay, version_no: Posted[int], visitor: CurrentVisitor) -> Response:
    await visitor.ask(RestoreVersion(**dict(day), version_no=version_no))
    return visitor.redirect(url("days", day.property, day.business_date), done="restored")


@router.post(f"{_DAY}/reprocess")
async def reprocess(day: ThisDay, visitor: CurrentVisitor) -> Response:
    return visitor.redirect(job_page((await visitor.ask(ReprocessDay(**dict(day)))).job_id))


@router.post(f"{_DAY}/erase")
async def erase(day: ThisDay, typed: Posted[str], visitor: CurrentVisitor) -> Response:
    if typed.strip() != str(day.business_date):
        raise invalid_field("typed", Text("To erase this day, type {day}.", day=day.business_date))
    await arr_days.erase_day(day, visitor)
    return visitor.redirect(router.prefix, done="erased")
