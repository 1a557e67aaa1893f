"""Answers a request for the channel report, an HTML page with charts."""

import asyncio
from collections.abc import Sequence

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Reply
from skills.hotel.file_requests import FileRequest
from skills.hotel.replies import (
    MAX_LISTED_PROPERTIES,
    citations_of,
    missing_day_notes,
    not_counted,
)
from skills.hotel.scope import WHICH_PERIOD, Scope
from skills.reports.cues import mentions
from skills.reports.errors import Unclear
from skills.reports.page import render_page
from skills.reports.sections import ReportSection, fetch_sections

EXPORT_FILE = "export_file"  # the orchestrator's own tool, which a skill can only name

_ONLY_HTML = Text(
    "It is an HTML page, which a browser can print or save as a PDF. For Excel or CSV, use the "
    "console's Figures page, or ask for a month's workbook."
)


async def answer_channel_report(turn: AgentTurn, asked: FileRequest, message: str) -> Reply:
    if asked.filters:
        raise Unclear(Text("The channel report has all channels. Ask for it without naming one."))
    if not asked.periods:
        raise Unclear(WHICH_PERIOD)
    covered = asked.scope.or_all(asked.hotels)
    if not (sections := await fetch_sections(turn, asked.scope)):
        nothing = Text(
            "No day of {days} is committed for {properties}, so I made no report.",
            days=[str(days) for days in covered.periods],
            properties=covered.properties[:MAX_LISTED_PROPERTIES],
        )
        return Reply(answer=nothing, status="failed")
    lines = await _publish(turn, covered, sections)
    other_format = mentions("other_format", message) or mentions("spreadsheet", message)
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
    file: File = await turn.call(EXPORT_FILE, {"fileName": f"{name[:200]}.html", "html": html})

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
