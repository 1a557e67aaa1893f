"""Chooses one of a skill's tools for a message, or none if that is not clear."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from counterfoil_skills import Skill, Tool
from counterfoil_text import language_of
from counterfoil_text.vocabulary import Vocabulary, terms_of
from orchestrator.agents.forms.actions import READ, action_of, actions_of
from orchestrator.agents.forms.prefill import prefill
from orchestrator.agents.forms.words import WORDS, says
from orchestrator.agents.tool_choice import phrases_of

# Thresholds on the router's margins.
_LEAD = 0.1
_WITH_ITS_VERB = -0.25
_BY_MEANING_ALONE = 0.1
_MAX_CHOICES = 6
_FILLER = Vocabulary(WORDS["grammar"]["filler"])


class ToolMatch(NamedTuple):
    tool: Tool[Any, Any] | None
    choices: list[Tool[Any, Any]]
    """For the person to choose from if `tool` is None, the likeliest first."""


def match_tool(message: str, skill: Skill, margins: Mapping[str, float], today: date) -> ToolMatch:
    """Without `margins`, which the router gives, no tool is chosen."""
    ranked = sorted(skill.tools, key=lambda tool: -margins.get(tool.name, -1))
    action = action_of(message)
    able = [tool for tool in ranked if _may_do(action, tool, message)]
    alike = [tool for tool in able if action in actions_of(tool)] or able
    if margins and alike and _is_meant(alike[0], action, message, skill, margins, today):
        best, *others = (margins.get(tool.name, -1) for tool in alike)
        if not others or best - others[0] >= _LEAD:
            return ToolMatch(alike[0], [])
    # Whoever says "reject" is not offered "approve".
    harmless = [tool for tool in ranked if tool.level == "read"]
    return ToolMatch(None, (able or harmless)[:_MAX_CHOICES])


def _may_do(action: str | None, tool: Tool[Any, Any], message: str) -> bool:
    own = actions_of(tool)
    if action is None:
        return tool.level == "read" or not says("negates", message)
    return action in own or not (own or action == READ or action.startswith("not "))


def _is_meant(
    tool: Tool[Any, Any],
    action: str | None,
    message: str,
    skill: Skill,
    margins: Mapping[str, float],
    today: date,
) -> bool:
    margin, (values, unread) = margins.get(tool.name, -1), prefill(message, tool, skill, today)
    if action in actions_of(tool):
        on_topic = values or not unread or _shares_its_subject(message, tool)
        return bool(on_topic) and margin >= _WITH_ITS_VERB
    if tool.level == "read":
        return margin >= 0
    # The verb is none that is known. For a write it must be the tool's own, or nothing else fits.
    if _opening(message) in map(_opening, phrases_of(tool)):
        return margin >= 0
    return tool.level == "draft_write" and margin >= _BY_MEANING_ALONE and len(values) != 1


def _shares_its_subject(message: str, tool: Tool[Any, Any]) -> bool:
    """With "approve the invoice", "approve the leave request" has only its verb in common."""
    language = language_of(message)
    phrases = [phrase for phrase in phrases_of(tool) if language_of(phrase) == language]
    if not phrases or tool.level == "read":
        return True  # words can't be compared across languages, and a read is harmless
    shared = terms_of(message) & set().union(*map(terms_of, phrases))
    return any(action_of(term) is None and _FILLER.unread(term) for term in shared)


def _opening(message: str) -> str:
    words = _FILLER.unread(message)
    first = words[0].split()[0].lower() if words else ""
    return first if first.isascii() else first[:2]
