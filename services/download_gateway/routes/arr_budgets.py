"""Routes that take a budget's sheet, or give its template."""

from fastapi import Request, Response

from counterfoil_contracts.arr_ingest.budgets import MAX_BUDGET_BYTES, Budget, PutBudget, Year
from counterfoil_contracts.arr_ingest.properties import GetProperty
from counterfoil_contracts.endpoints import HOTELS
from counterfoil_contracts.models import Model
from download_gateway.exports.budget_template import BudgetUnit, budget_template
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router, takes
from download_gateway.http.transfer import MEDIA_TYPES, attachment
from download_gateway.http.uploads import BINARY, FORM_BYTES, multipart, uploaded

router = api_router(HOTELS)


class _SheetOptions(Model):
    year: Year | None


TAKES_SHEET = takes(
    MAX_BUDGET_BYTES + FORM_BYTES,
    dict.fromkeys(MEDIA_TYPES.values(), BINARY) | multipart(_SheetOptions),
)


@router.put("/properties/{property}/budget", openapi_extra=TAKES_SHEET)
async def put_budget(
    property: str, request: Request, caller: CurrentCaller, year: Year | None = None
) -> Budget:
    """Replaces the budget of the nights in a workbook or CSV file, and answers with those months.

    `year` is for a sheet whose months have none.
    """
    async with (
        uploaded(request, MAX_BUDGET_BYTES, _SheetOptions) as upload,
        caller.gateway.runtime.objects.staged(upload.file) as sheet,
    ):
        given = _SheetOptions.model_validate({"year": year} | upload.fields)
        return await caller.ask(PutBudget(property=property, sheet=sheet, year=given.year))


@router.get(
    "/properties/{property}/budget/template",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES["xlsx"]: BINARY}}},
)
async def get_budget_template(
    property: str, caller: CurrentCaller, year: Year | None = None, by: BudgetUnit = "month"
) -> Response:
    """A workbook to fill in. Without `year`, it is for the hotel's current year."""
    hotel = await caller.ask(GetProperty(property=property))
    now = caller.gateway.runtime.clock()
    year = year or (hotel.today(now) or now).year
    name = f"{hotel.property}-budget-{year}.xlsx"
    return attachment(budget_template(year, by, hotel.currency), name)
