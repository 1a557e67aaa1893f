"""A hotel's month end: its summary, and the buttons that make its files."""

from datetime import date

from fastapi import Response

from counterfoil_contracts.arr_ingest.figure_labels import BASES, ESTIMATE_NOTE, METRICS
from counterfoil_contracts.arr_ingest.figures import Basis
from counterfoil_contracts.arr_ingest.month_end import (
    GetMonthEnd,
    MakeCommissionStatement,
    MakeMonthWorkbook,
    Month,
)
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_text.calendar import month_end, moved
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor

router = section_router("month-end")

_MONTHS_OFFERED = 36


@router.get("")
async def show_month_end(
    visitor: CurrentVisitor,
    property: str | None = None,
    month: Month | None = None,
    basis: Basis = "arrival",
) -> Response:
    known = await visitor.properties()
    with_data = [code for code, each in known.items() if each.last_day or each.last_night]
    if not with_data:
        return visitor.render("hotel/no_days.html")
    if (hotel := known.get(property or with_data[0])) is None:
        raise NotFound(Text("You have no property {property}.", property=property))
    month = month or f"{month_to_close(hotel, visitor.today):%Y-%m}"
    wanted = GetMonthEnd(property=hotel.property, month=month, basis=basis)
    summary = await visitor.ask(wanted)
    return visitor.render(
        "hotel/month_end.html",
        properties=known,
        months=sorted({*_months_of(hotel, visitor.today), summary.first}, reverse=True),
        month=month,
        summary=summary,
        check_outs=await visitor.ask(wanted.model_copy(update={"basis": "departure"})),
        bases=BASES,
        metrics=METRICS,
        estimate_note=ESTIMATE_NOTE,
    )


@router.post("/workbook")
async def make_workbook(
    property: Posted[str],
    month: Posted[Month],
    basis: Posted[Basis],
    visitor: CurrentVisitor,
    file_language: Posted[Language | None] = None,
) -> Response:
    wanted = MakeMonthWorkbook(property=property, month=month, basis=basis, language=file_language)
    return visitor.render("hotel/month_end_file.html", file=await visitor.ask(wanted), warnings=())


@router.post("/statement")
async def make_statement(
    property: Posted[str],
    month: Posted[Month],
    channel: Posted[str],
    visitor: CurrentVisitor,
    file_language: Posted[Language | None] = None,
) -> Response:
    file = await visitor.ask(
        MakeCommissionStatement(
            property=property, month=month, channel=channel, language=file_language
        )
    )
    return visitor.render("hotel/month_end_file.html", file=file, warnings=file.warnings)


def month_to_close(hotel: KnownProperty, today: date) -> date:
    """The last one that has ended, but among those with arrivals if the hotel has any."""
    months = _months_of(hotel, today)
    if hotel.first_day and hotel.last_day:
        first, last = hotel.first_day.replace(day=1), hotel.last_day
        months = [month for month in months if first <= month <= last] or months
    return next((month for month in months if month_end(month) < today), months[0])


def _months_of(hotel: KnownProperty, today: date) -> list[date]:
    """The first day of each month that has data, the latest first, without the months to come."""
    days = [*filter(None, [hotel.first_day, hotel.last_day, hotel.first_night, hotel.last_night])]
    earliest = min(days, default=today).replace(day=1)
    latest = max(earliest, min(max(days, default=today), today).replace(day=1))
    months = (moved(latest, "month", -back) for back in range(_MONTHS_OFFERED))
    return [first for first in months if first >= earliest]
