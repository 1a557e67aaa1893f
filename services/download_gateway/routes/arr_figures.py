"""The route of the figures query, which answers as JSON or as a file."""

from typing import Annotated

from fastapi import Query, Response

from counterfoil_contracts.arr_ingest.figures import FiguresResult
from counterfoil_contracts.endpoints import HOTEL_FIGURES
from download_gateway.exports import figure_files
from download_gateway.exports.parameters import FigureParameters
from download_gateway.http.basic_auth import BY_KEY_OR_PASSWORD, KeyAsPassword
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router
from download_gateway.http.transfer import MEDIA_TYPES
from download_gateway.http.uploads import BINARY

router = api_router(HOTEL_FIGURES)
router.route_class = KeyAsPassword  # Excel and Power BI keep a password outside the workbook


@router.get(
    "/figures",
    response_model=FiguresResult,
    responses={200: {"content": dict.fromkeys(MEDIA_TYPES.values(), BINARY)}},
    openapi_extra=BY_KEY_OR_PASSWORD,
)
async def get_figures(
    asked: Annotated[FigureParameters, Query()], caller: CurrentCaller
) -> FiguresResult | Response:
    """Hotels' figures for a period. `property`, `metric`, `by` and the filters may be repeated.

    The key may also be the password of Basic authentication, under any user name.
    """
    result = await caller.ask(asked.query())
    if asked.format == "json":
        return result
    return await figure_files.download(result, asked.format, caller.language)
