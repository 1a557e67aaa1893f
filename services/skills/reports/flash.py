"""The morning flash as a file: the tool that saves it, and the answer and routine that call it."""

import asyncio
from collections.abc import Sequence
from datetime import date

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.flash import FLASH_TOOL, FlashDay, GetFlash, SavedFlash
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.tasks import GetTask
from counterfoil_contracts.refusals import NotFound
from counterfoil_flash import file_name, headlines, render_file
from counterfoil_skills import AgentTurn, Arguments, Call, Reply, tool
from skills.hotel.context_keys import HotelContext
from skills.hotel.replies import NO_PROPERTY


class FlashRequest(Arguments):
    properties: tuple[Property, ...] = Field((), description="Without any, all")
    day: FlashDay | None = Field(None, description="Its morning. By default, today")
    language: Language | None = None


def _reply(saved: SavedFlash) -> Reply:
    link = Text("The morning flash, with its charts: {url}", url=saved.file.download_url)
    return Reply(answer=Text.lines([saved.headlines, link]))


@tool(level="draft_write", role=ANY_REVENUE, name=FLASH_TOOL, reply=_reply)
async def make_morning_flash(request: FlashRequest, call: Call) -> SavedFlash:
    """Saves the hotels' morning flash as a page. It has last night, the month to date, last year,
    budget, and the books with their pickup.
    """
    flash = await call.ask(
        GetFlash(properties=request.properties, day=request.day, time_zone=call.run.zone.key)
    )
    if not flash.hotels:
        raise NotFound(NO_PROPERTY)
    call.origins += (version.origin for version in flash.versions)
    language = request.language or call.run.language
    html = await asyncio.to_thread(render_file, flash, language)
    # Whoever may read all of its hotels may open it, so that a task can send them its link.
    role = revenue_role(flash.hotels[0].property) if len(flash.hotels) == 1 else "revenue"
    file = await call.save_file(file_name(flash, language), html.encode(), readers=[role])
    return SavedFlash(headlines=headlines(flash), file=file)


async def answer_flash(
    turn: AgentTurn, properties: Sequence[str] = (), day: date | None = None
) -> Reply:
    """The headline figures and the file. `day` is the morning after the night that it reports."""
    request = FlashRequest(properties=tuple(properties), day=day or turn.request.context.today)
    return _reply(await turn.call(make_morning_flash, request))


async def morning_flash(turn: AgentTurn) -> Reply:
    """Of the hotel whose event started it, or else of all.

    A task's result goes to all who hold its role, so the flash has only that role's hotels.
    """
    task = await turn.ask(GetTask(task_id=turn.run.task_id)) if turn.run.task_id else None
    role = (task and task.notify_role) or "revenue"
    kind, _, own = role.partition(":")
    if kind not in ("revenue", "admin"):
        refusal = Text(
            "The role {role} may not read hotels' figures. Have this task notify revenue, or "
            "revenue:PROPERTY.",
            role=role,
        )
        return Reply(answer=refusal, status="failed")
    wanted = {code.upper() for code in (own, HotelContext.of(turn.request).property) if code}
    if len(wanted) > 1:
        return Reply(answer=Text("The event is of another hotel."), quiet=True)
    return await answer_flash(turn, [*wanted])
