"""Declares the report skill, which has no tools of its own: it calls the hotel skill's."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Chat, Fit, ParsedMessage, Reply, Request, Routine, Skill
from counterfoil_text.cues import Cues, asks_for_file
from counterfoil_text.data_files import data_file, toml_file
from skills.hotel import cues as hotel_cues
from skills.hotel.context_keys import HotelContext
from skills.hotel.file_requests import read_file_request
from skills.hotel.replies import (
    MAX_LISTED_PROPERTIES,
    citations_of,
    missing_day_notes,
    not_counted,
)
from skills.hotel.scope import WHICH_PERIOD, Scope, read_scope
from skills.hotel.tools import get_hotel_figures, list_hotel_properties
from skills.reports.flash import make_morning_flash, morning_flash
from skills.reports.page import render_page
from skills.reports.sections import ReportSection, fetch_sections

mentions = Cues("skills.reports")

_EXPORT_FILE = "export_file"  # the orchestrator's own tool, which a skill can only name
_FOLLOW_UP_CHARACTERS = 40
_OWN_WORDS = """
reports? channels? revenue arr adr room_nights export download(?:able)? print(?:able)? make create
generate build prepare produce together draw charts? file page html pdf csv excel xlsx? spreadsheet
workbook monthly weekly month-end vs versus against compar\\w+
报告 报表 [日周月季年]报 渠道 收入 房价 导出 下载 打印 生成 制作 做成?
图表 网页 文件 对比 一[份个张]
"""
_ALL_CHANNELS = Text("A report covers all channels. Ask for it without naming one.")
_ONLY_HTML = Text(
    "It is an HTML page, which a browser can print or save as a PDF. Each day's Excel workbook is "
    "with that day."
)


@dataclass(frozen=True, kw_only=True)
class ReportRequest(ParsedMessage):
    earlier: str


def parse(request: Request) -> ReportRequest:
    requested, message, earlier = read_scope(request), request.message, ""
    fit = Fit.NONE
    if asks_for_file(message) and not mentions("another_subject", message):
        about_figures = (
            hotel_cues.mentions("about_a_hotel", message) or requested.dated or requested.periods
        )
        fit = Fit.SURE if about_figures else Fit.POSSIBLE
    elif request.follows and requested.dated and len(message) < _FOLLOW_UP_CHARACTERS:
        fit = Fit.POSSIBLE
        earlier = str(request.memory.get("unanswered", ""))
    return ReportRequest(
        fit=Fit.NONE if hotel_cues.mentions("about_expenses", message) else fit,
        intent="draft",
        needs=(get_hotel_figures.name, _EXPORT_FILE),
        slots=requested.slots(),
        missing_slots=requested.missing_slots,
        wants_file=True,
        for_model=True,
        earlier=earlier,
    )


async def answer(report: ReportRequest, turn: AgentTurn) -> Reply:
    message = turn.request.message
    asked = await read_file_request(turn, _OWN_WORDS, report.earlier)
    if isinstance(asked, Reply):
        return asked
    if asked.filters:
        return Reply(answer=_ALL_CHANNELS, status="blocked")
    if not asked.periods:
        turn.remember({"unanswered": f"{message}\n{report.earlier}"})
        return Reply(answer=WHICH_PERIOD, status="blocked")
    scope, covered = asked.scope, asked.scope.or_all(asked.hotels)
    sections = await fetch_sections(turn, scope)
    turn.remember(scope.model_dump(mode="json"))
    if not sections:
        nothing = Text(
            "No day of {days} is committed for {properties}, so I made no report.",
            days=[str(days) for days in scope.periods],
            properties=covered.properties[:MAX_LISTED_PROPERTIES],
        )
        return Reply(answer=nothing, status="failed")
    lines = await _publish(turn, covered, sections)
    other_format = mentions("other_format", message)
    return Reply(
        answer=Text.lines([*lines, _ONLY_HTML] if other_format else lines),
        citations=citations_of(section.channels for section in sections),
        degraded=other_format,
    )


async def _publish(turn: AgentTurn, scope: Scope, sections: Sequence[ReportSection]) -> list[Text]:
    """Saves the page. Returns the lines that give its link and name the days that it lacks."""
    run, ranges = turn.run, [str(days) for days in scope.periods]
    reported = list(dict.fromkeys(section.channels.property for section in sections))
    without_data = [property for property in scope.properties if property not in reported]
    html = await asyncio.to_thread(render_page, sections, without_data, run.today, run.language)
    title = Text.with_context("report", "Channel report").render(run.language)
    name = " ".join([title, *(reported if len(reported) == 1 else ()), ", ".join(ranges)])
    file: File = await turn.call(_EXPORT_FILE, {"fileName": f"{name[:200]}.html", "html": html})

    ready = Text(
        "The channel report of {properties} for {days} is ready: {download_url}",
        properties=reported,
        days=ranges,
        download_url=file.download_url,
    )
    lines = [ready, *missing_day_notes((section.channels for section in sections), run.today)]
    if empty := [days for days in ranges if all(days != str(s.days) for s in sections)]:
        lines.append(not_counted(empty))
    return lines


skill = Skill(
    **toml_file("skills.reports", "card.toml"),
    title=Text("A channel report to download"),
    sop=data_file("skills.reports", "sop.md"),
    tools=[make_morning_flash],
    chat=Chat(parse, answer, suggestion=Text("Make me a channel report for last month")),
    model_tools=[
        list_hotel_properties.name,
        get_hotel_figures.name,
        make_morning_flash.name,
        _EXPORT_FILE,
        "run_python",
        "start_child_run",
    ],
    context_keys=HotelContext,
    routines={"morning_flash": Routine(morning_flash, make_morning_flash, intent="draft")},
)
