"""Hotels' profiles, and each one's budget."""

from datetime import date

from fastapi import Request, Response

from counterfoil_contracts.arr_ingest.budgets import (
    MAX_BUDGET_BYTES,
    DeleteBudget,
    GetBudget,
    Year,
)
from counterfoil_contracts.arr_ingest.properties import CurrencyInUse, GetProperty, PutProfile
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted, lines_of, map_refusal, time_zones
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.exports.budget_template import BudgetUnit
from download_gateway.routes import arr_budgets

router = section_router("hotels")


class _ProfileForm(FormModel):
    names: str = ""
    currency: str
    time_zone: str
    relabel: bool = False


class _NewHotelForm(_ProfileForm):
    property: Property


class _YearForm(FormModel):
    year: Year


@router.get("")
async def list_hotels(visitor: CurrentVisitor) -> Response:
    hotels = await visitor.properties()
    return visitor.render(
        "hotel/hotels.html",
        hotels=hotels.values(),
        unused_codes=[code for code in visitor.actor.own_properties() if code not in hotels],
        time_zones=time_zones(),
    )


@router.post("")
async def add_hotel(form: Posted[_NewHotelForm], visitor: CurrentVisitor) -> Response:
    known = await visitor.if_allowed(GetProperty(property=form.property))
    if known and known.currency:
        raise invalid_field("property", Text("this hotel has a profile. Open it to change it"))
    return await put_profile(form.property, form, visitor)


@router.get("/{property}")
async def show_hotel(property: str, visitor: CurrentVisitor) -> Response:
    hotel = await visitor.ask(GetProperty(property=property))
    months = (await visitor.ask(GetBudget(property=property))).months if hotel.currency else ()
    years = {
        year: [month for month in months if month.month.startswith(year)]
        for year in sorted({month.month[:4] for month in months}, reverse=True)
    }
    return visitor.render(
        "hotel/hotel.html",
        hotel=hotel,
        years=years,
        this_year=visitor.today.year,
        max_bytes=MAX_BUDGET_BYTES,
        time_zones=time_zones(),
    )


@router.post("/{property}")
async def put_profile(
    property: str, form: Posted[_ProfileForm], visitor: CurrentVisitor
) -> Response:
    map_refusal(visitor.request, CurrencyInUse, "currency")
    given = dict(form) | {"property": property, "names": lines_of(form.names)}
    hotel = await visitor.ask(PutProfile.model_validate(given))
    return visitor.redirect(url("hotels", hotel.property), done="saved")


@router.post("/{property}/budget", openapi_extra=arr_budgets.TAKES_SHEET)
async def put_budget(property: str, request: Request, visitor: CurrentVisitor) -> Response:
    await arr_budgets.put_budget(property, request, visitor)
    return visitor.redirect(url("hotels", property), done="saved")


@router.post("/{property}/budget/delete")
async def delete_budget(
    property: str, form: Posted[_YearForm], visitor: CurrentVisitor
) -> Response:
    first, last = date(form.year, 1, 1), date(form.year, 12, 31)
    await visitor.ask(DeleteBudget(property=property, first=first, last=last))
    return visitor.redirect(url("hotels", property), done="deleted")


@router.get("/{property}/budget/download")
async def download_template(
    property: str, visitor: CurrentVisitor, year: Year | None = None, by: BudgetUnit = "month"
) -> Response:
    return await arr_budgets.get_budget_template(property, visitor, year, by)
