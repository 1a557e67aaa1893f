"""The figures query as a form, with its table and its files."""

from datetime import date
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import Field

from counterfoil_contracts.arr_ingest import figure_labels, figure_table
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS, FiguresResult, report_of
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_text.calendar import month_end
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.exports import figure_files
from download_gateway.exports.parameters import FigureParameters

router = section_router("figures")

_ROWS_SHOWN = 400


class _Form(FigureParameters):
    """The page opens without any parameter."""

    first: date = Field(date.min, alias="from")
    last: date = Field(date.min, alias="to")


@router.get("")
async def show_figures(form: Annotated[_Form, Query()], visitor: CurrentVisitor) -> Response:
    hotels, result = await visitor.properties(), None
    if hotels:
        if form.first == date.min:
            hotel = hotels.get(next(iter(form.property), "")) or max(hotels.values(), key=_latest)
            form = form.model_copy(update=_opening(hotel, form, visitor.today))
        result = await visitor.optional(_figures(form, visitor))
    return visitor.render(
        "hotel/figures.html",
        hotels=hotels,
        form=form,
        parameters=form.model_dump(by_alias=True, exclude_defaults=True, exclude={"format"}),
        chosen_metrics=[figure_labels.METRICS[metric] for metric in form.metric],
        result=result,
        rows_shown=_ROWS_SHOWN,
        labels=figure_labels,
        tables=figure_table,
        report_of=report_of,
        booking_dimensions=BOOKING_DIMENSIONS,
    )


async def _figures(form: _Form, visitor: Visitor) -> FiguresResult:
    return await visitor.ask(form.query())


def _latest(hotel: KnownProperty) -> date:
    return hotel.last_as_of or hotel.last_day or date.min


def _opening(hotel: KnownProperty, form: _Form, today: date) -> dict[str, Any]:
    """The latest month that the hotel has figures of."""
    day = min(hotel.last_as_of or hotel.last_day or today, hotel.last_night or date.max)
    usual: dict[str, Any] = {
        "metric": ("occupancy", "adr", "revpar", "room_revenue"),
        "by": ("day",),
    }
    if hotel.last_day and not hotel.last_night:
        usual = {"metric": ("room_nights", "revenue", "arr"), "by": ("channel",)}
    period = {"first": day.replace(day=1), "last": min(month_end(day), hotel.last_night or day)}
    return (
        period | {"property": form.property or (hotel.property,)} | ({} if form.metric else usual)
    )


@router.get("/download")
async def download_figures(
    asked: Annotated[FigureParameters, Query()], visitor: CurrentVisitor
) -> Response:
    result = await visitor.ask(asked.query())
    return await figure_files.download(
        result, "csv" if asked.format == "csv" else "xlsx", visitor.language
    )
