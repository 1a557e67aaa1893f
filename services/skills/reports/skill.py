"""Declares the report skill, which makes files of a hotel's figures."""

from dataclasses import dataclass
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_skills import (
    AgentTurn,
    Chat,
    Fit,
    ParsedMessage,
    Reply,
    Request,
    Routine,
    Skill,
    Tool,
)
from counterfoil_text.cues import asks_for_file, common
from counterfoil_text.data_files import data_file, toml_file
from counterfoil_text.periods import periods_in
from skills.hotel import cues as hotel_cues
from skills.hotel.context_keys import HotelContext
from skills.hotel.file_requests import FileRequest, read_file_request
from skills.hotel.scope import Scope, read_scope
from skills.hotel.tools import get_hotel_figures, list_hotel_properties
from skills.reports.channel_report import EXPORT_FILE
from skills.reports.cues import mentions
from skills.reports.errors import Unclear
from skills.reports.file_kinds import CHANNEL_REPORT, FileKind, named_kind
from skills.reports.flash import make_morning_flash, morning_flash
from skills.reports.month_tools import make_commission_statement, make_month_workbook

_FOLLOW_UP_CHARACTERS = 40


class ReportMemory(Scope):
    request: str = ""
    """The last one, so that "and February?" or the answer to a question asks for the same file."""
    answered: bool = True


@dataclass(frozen=True, kw_only=True)
class ReportRequest(ParsedMessage):
    kind: FileKind
    earlier: str
    """The request that this message completes or varies."""


def parse(request: Request) -> ReportRequest:
    said, message, earlier = read_scope(request), request.message, ""
    memory = ReportMemory.model_validate(request.memory)
    own_periods = said.periods if said.dated else ()
    kind = named_kind(message, own_periods)
    if kind or asks_for_file(message):
        fit = _fit(message, kind, dated=said.dated or bool(said.periods))
    elif request.follows and len(message) < _FOLLOW_UP_CHARACTERS:
        fit = Fit(said.dated or not memory.answered)
        earlier = _without_dates(memory, request) if said.dated else memory.request
        kind = named_kind(earlier, said.periods)
    else:
        fit = Fit.NONE
    kind = kind or CHANNEL_REPORT
    return ReportRequest(
        fit=fit,
        intent="draft",
        needs=kind.needs,
        slots=said.slots(),
        missing_slots=said.missing_slots if kind.needs_a_period else (),
        wants_file=True,
        for_model=True,
        kind=kind,
        earlier=earlier,
    )


def _fit(message: str, kind: FileKind | None, *, dated: bool) -> Fit:
    if mentions("another_subject", message) or hotel_cues.mentions("about_expenses", message):
        return Fit.NONE
    if common("about_a_file", message) and not asks_for_file(message):
        return Fit.NONE
    if mentions("only_a_purpose", message) and not asks_for_file(message):
        return Fit.POSSIBLE
    return (
        Fit.SURE if kind or dated or hotel_cues.mentions("about_a_hotel", message) else Fit.POSSIBLE
    )


def _without_dates(memory: ReportMemory, request: Request) -> str:
    """A hotel's code, such as NOV01, is no date."""
    return periods_in(memory.request, request.language, request.today, names=memory.properties).rest


async def answer(report: ReportRequest, turn: AgentTurn) -> Reply:
    words = f"{turn.request.message}\n{report.earlier}".strip()
    asked = await read_file_request(turn, report.kind.words, report.earlier)
    if isinstance(asked, Reply):
        reply, scope = asked, Scope()
    else:
        reply, scope = await _make(report.kind, turn, asked, words), asked.scope
    memory = ReportMemory(**dict(scope), request=words, answered=reply.status != "blocked")
    turn.remember(memory.model_dump(mode="json"))
    return reply


async def _make(kind: FileKind, turn: AgentTurn, asked: FileRequest, words: str) -> Reply:
    try:
        kind.check_basis(asked.bases)
        return await kind.answer(turn, asked, words)
    except Unclear as unclear:
        return Reply(answer=unclear.question, status="blocked")


_TOOLS: list[Tool[Any, Any]] = [make_morning_flash, make_month_workbook, make_commission_statement]

skill = Skill(
    **toml_file("skills.reports", "card.toml"),
    title=Text("Hotel reports to download"),
    sop=data_file("skills.reports", "sop.md"),
    tools=_TOOLS,
    chat=Chat(parse, answer, suggestion=Text("Make me a channel report for last month")),
    model_tools=[
        list_hotel_properties.name,
        get_hotel_figures.name,
        *(tool.name for tool in _TOOLS),
        EXPORT_FILE,
        "run_python",
        "start_child_run",
    ],
    context_keys=HotelContext,
    routines={"morning_flash": Routine(morning_flash, make_morning_flash, intent="draft")},
)
