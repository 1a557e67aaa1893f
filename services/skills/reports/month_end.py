"""Answers a request for the month workbook, or for commission statements."""

from collections.abc import Sequence
from typing import Any

from counterfoil_contracts.arr_ingest.month_end import GetMonthEnd
from counterfoil_contracts.i18n import LANGUAGES, Language, Text
from counterfoil_contracts.refusals import Refusal
from counterfoil_skills import AgentTurn, Arguments, Reply, Tool
from counterfoil_text.calendar import Days
from skills.hotel.file_requests import FileRequest
from skills.reports.cues import mentions
from skills.reports.errors import Unclear
from skills.reports.month_tools import (
    StatementRequest,
    WorkbookRequest,
    make_commission_statement,
    make_month_workbook,
)

_MAX_FILES = 12


def is_a_month(days: Days) -> bool:
    whole = Days.around(days.first, "month")
    return (days.first, days.last) == (whole.first, whole.last)


async def answer_workbook(turn: AgentTurn, asked: FileRequest, message: str) -> Reply:
    if asked.filters:
        raise Unclear(
            Text(
                "The month workbook has all channels, each on a sheet of its own. Ask for it "
                "without naming one, or for that agency's commission statement."
            )
        )
    [basis] = asked.bases or ["arrival"]
    language = _language(turn, message)
    requests = [
        WorkbookRequest(property=hotel.property, month=month, basis=basis, language=language)
        for month in _months(asked)
        for hotel in asked.hotels
    ]
    return await _make(turn, make_month_workbook, requests)


async def answer_statements(turn: AgentTurn, asked: FileRequest, message: str) -> Reply:
    if any(each.dimension != "channel" or each.exclude for each in asked.filters):
        raise Unclear(
            Text("A commission statement has all of one channel's bookings. Name only the channel.")
        )
    wanted = [(hotel.property, month) for month in _months(asked) for hotel in asked.hotels]
    _check_count(len(wanted))
    check_outs = [
        (property, month, row)
        for property, month in wanted
        for row in (
            await turn.ask(GetMonthEnd(property=property, month=month, basis="departure"))
        ).channels
    ]
    if not (named := [value for each in asked.filters for value in each.values]):
        agencies = sorted({row.channel or "" for *_, row in check_outs if row.commission})
        known = Text("These have commission: {channels}.", channels=agencies)
        raise Unclear(Text.sentences([Text("For which channel?"), known if agencies else ""]))
    found = [(*where, row.channel) for *where, row in check_outs if row.channel in named]
    language = _language(turn, message)
    requests = [
        StatementRequest(property=property, month=month, channel=channel, language=language)
        # If no hotel has any, the tool says why.
        for property, month, channel in dict.fromkeys(found) or [(*w, named[0]) for w in wanted]
    ]
    return await _make(turn, make_commission_statement, requests)


def _months(asked: FileRequest) -> list[str]:
    if not (asked.periods and all(map(is_a_month, asked.periods))):
        raise Unclear(
            Text("This file covers one calendar month. Which one? For example: last month.")
        )
    return [f"{days.first:%Y-%m}" for days in asked.periods]


def _language(turn: AgentTurn, message: str) -> Language | None:
    named = [language for language in LANGUAGES if mentions(language, message)]
    if len(named) > 1 or mentions("both_languages", message):
        return None
    return named[0] if named else turn.run.language


def _check_count(files: int) -> None:
    if files > _MAX_FILES:
        raise Unclear(Text("That would be {count} files. For which hotel?", count=files))


async def _make(turn: AgentTurn, tool: Tool[Any, Any], requests: Sequence[Arguments]) -> Reply:
    """A hotel that has nothing to report doesn't stop the others' files."""
    _check_count(len(requests))
    outcomes = await turn.call_all((tool, request) for request in requests)
    lines = [each.detail if isinstance(each, Refusal) else each.wording() for each in outcomes]
    made = any(not isinstance(each, Refusal) for each in outcomes)
    return Reply(answer=Text.lines(lines), status="succeeded" if made else "failed")
