"""Declares the report skill, which has no tools of its own: it calls the hotel skill's."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Chat, Fit, ParsedMessage, Reply, Request, Routine, Skill
from counterfoil_text.cues import Cues, asks_for_file
from counterfoil_text.data_files import data_file, toml_file
from counterfoil_text.names import unknown_codes
from skills.hotel import cues as hotel_cues
from skills.hotel.context_keys import HotelContext
from skills.hotel.replies import (
    MAX_LISTED_PROPERTIES,
    NO_PROPERTY,
    citations_of,
    flag_unread,
    missing_day_notes,
    not_counted,
    unknown_name,
)
from skills.hotel.scope import WHICH_PERIOD, RequestedScope, Scope
from skills.hotel.tools import get_hotel_figures, list_hotel_properties, properties_among
from skills.hotel.unread_words import unread_words
from skills.reports.flash import make_morning_flash, morning_flash
from skills.reports.page import render_page
from skills.reports.sections import ReportSection, fetch_sections

mentions = Cues("skills.reports")

_EXPORT_FILE = "export_file"  # the orchestrator's own tool, which a skill can only name
_FOLLOW_UP_CHARACTERS = 40
_ONLY_HTML = Text(
    "It is an HTML page, which a browser can print or save as a PDF. Each day's Excel workbook is "
    "with that day."
)


@dataclass(frozen=True, kw_only=True)
class ReportRequest(ParsedMessage):
    requested: RequestedScope


def parse(request: Request, property_codes: frozenset[str] = frozenset()) -> ReportRequest:
    requested, message = RequestedScope.parse(request, property_codes), request.message
    fit = Fit.NONE
    if asks_for_file(message) and not mentions("another_subject", message):
        about_figures = (
            hotel_cues.mentions("about_a_hotel", message) or requested.dated or requested.periods
        )
        fit = Fit.SURE if about_figures else Fit.POSSIBLE
    elif request.follows and requested.dated and len(message) < _FOLLOW_UP_CHARACTERS:
        fit = Fit.POSSIBLE
        requested = requested.with_earlier(str(request.memory.get("unanswered", "")), request)
    return ReportRequest(
        fit=Fit.NONE if hotel_cues.mentions("about_expenses", message) else fit,
        intent="draft",
        needs=(get_hotel_figures.name, _EXPORT_FILE),
        slots=requested.slots(),
        missing_slots=requested.missing_slots,
        wants_file=True,
        for_model=True,
        requested=requested,
    )


async def answer(report: ReportRequest, turn: AgentTurn) -> Reply:
    if codes := await properties_among(report.requested.codes_read_as_dates, turn):
        report = parse(turn.request, codes)
    requested = report.requested
    if report.missing_slots:
        properties = requested.default_properties
        turn.remember({"unanswered": requested.message, "properties": [*properties]})
        return Reply(answer=requested.clarification or WHICH_PERIOD, status="blocked")
    if not (known := (await turn.call(list_hotel_properties)).items):
        return Reply(answer=NO_PROPERTY, status="failed")
    scope = requested.resolve(known)
    sections = await fetch_sections(turn, scope)
    names = [*(k.property for k in known), *(g.name for s in sections for g in s.channels.groups)]
    if unknown := unknown_codes(requested.message, requested.without_dates, names):
        return unknown_name(unknown[0], known)
    turn.remember(scope.model_dump(mode="json"))

    covered = scope.or_all(known)
    if not sections:
        nothing = Text(
            "No day of {days} is committed for {properties}, so I made no report.",
            days=[str(days) for days in scope.periods],
            properties=covered.properties[:MAX_LISTED_PROPERTIES],
        )
        return Reply(answer=nothing, status="failed")
    lines = await _publish(turn, covered, sections)
    other_format = mentions("other_format", requested.message)
    reply = Reply(
        answer=Text.lines([*lines, _ONLY_HTML] if other_format else lines),
        citations=citations_of(section.channels for section in sections),
        degraded=other_format,
    )
    applied = [mentions.patterns["other_format"]]
    return flag_unread(reply, unread_words(requested.remainder(known), covered.properties, applied))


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
