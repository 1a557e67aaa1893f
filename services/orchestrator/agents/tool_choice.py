"""Compares a message with tools' examples and descriptions, by the router's encoder."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from counterfoil_contracts.i18n import LANGUAGES
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.supervisor_router import scores
from counterfoil_contracts.supervisor_router.decisions import QUERY_CHARACTERS
from counterfoil_skills import Tool
from orchestrator.calls.turn import RecordedTurn

_ROUTER_SECONDS = 10


async def rank_tools(turn: RecordedTurn, tools: Iterable[Tool[Any, Any]]) -> list[Tool[Any, Any]]:
    """The best fit for the message first. While the router is down, the order stays as it is."""
    listed = list(tools)
    margins = await margins_of(turn, listed)
    scored = sorted((t for t in listed if t.name in margins), key=lambda t: -margins[t.name])
    return scored + [tool for tool in listed if tool.name not in margins]


async def margins_of(turn: RecordedTurn, tools: Sequence[Tool[Any, Any]]) -> dict[str, float]:
    """By tool, how well the message fits: below 0, not at all. Empty while the router is down."""
    message, tools = turn.request.message.strip(), tools[: scores.MAX_OPTIONS]
    if not (message and tools):
        return {}
    options = tuple(phrases_of(tool)[: scores.MAX_EXAMPLES // len(tools)] for tool in tools)
    query = scores.ScoreOptions(query=message[:QUERY_CHARACTERS], options=options)
    with suppress(Refusal, TimeoutError):
        async with asyncio.timeout(_ROUTER_SECONDS):
            found = await turn.context.ask(query)
        return {tool.name: margin for tool, margin in zip(tools, found.margins, strict=True)}
    return {}


def phrases_of(tool: Tool[Any, Any]) -> tuple[str, ...]:
    """What is said of a tool: its label in each language, its examples and its name."""
    labels = (tool.label.render(language) for language in LANGUAGES)
    phrases = (*labels, *tool.examples, tool.name.replace("_", " "))
    return tuple(dict.fromkeys(phrase[: scores.EXAMPLE_CHARACTERS] for phrase in phrases))
