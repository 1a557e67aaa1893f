"""The morning flash, and its download as a file."""

import asyncio

from fastapi import Response

from counterfoil_contracts.arr_ingest.flash import FLASH_TOOL, FlashDay, GetFlash, SavedFlash
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_flash import render_body
from counterfoil_runtime.unknown_fields import read_strictly
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http import calls

router = section_router("flash")


class FlashForm(FormModel):
    property: Property | None = None
    day: FlashDay | None = None

    def properties(self) -> tuple[str, ...]:
        return (self.property,) if self.property else ()


@router.get("")
async def show_flash(visitor: CurrentVisitor, property: str = "", day: str = "") -> Response:
    chosen = read_strictly(FlashForm, {"property": property, "day": day})
    wanted = GetFlash(properties=chosen.properties(), day=chosen.day, time_zone=visitor.zone.key)
    flash, known = await asyncio.gather(visitor.ask(wanted), visitor.properties())
    shown = [known[hotel.property] for hotel in flash.hotels if hotel.property in known]
    return visitor.render(
        "hotel/flash.html",
        flash=flash,
        body=await asyncio.to_thread(render_body, flash, visitor.language or "en"),
        chosen=chosen,
        names={code: (*each.names, code)[0] for code, each in known.items()},
        begun=any(each.last_day or each.last_as_of for each in known.values()),
        latest=max((each.last_as_of for each in shown if each.last_as_of), default=None),
    )


@router.post("")
async def download_flash(chosen: Posted[FlashForm], visitor: CurrentVisitor) -> Response:
    arguments = chosen.model_dump(mode="json", include={"day"})
    arguments |= {"properties": [*chosen.properties()], "language": visitor.language}
    saved = await calls.output_of(visitor, FLASH_TOOL, arguments, SavedFlash)
    return visitor.redirect(saved.file.download_url)
