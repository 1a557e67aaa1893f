"""What a message asks to have done, and whether a tool does that."""

import re
from typing import Any

from counterfoil_contracts.supervisor_router.decisions import QUERY_CHARACTERS
from counterfoil_skills import Tool
from counterfoil_text import fold, plain
from counterfoil_text.normalize import either
from orchestrator.agents.forms.words import GRAMMAR, WORDS
from orchestrator.agents.tool_choice import phrases_of

READ = "read"

_VERBS = re.compile("|".join(f"(?P<{k}>{either(v)})" for k, v in WORDS["actions"].items()))
_CLAUSE_END = re.compile("[,;。\n]")


def action_of(message: str) -> str | None:
    """The kind of its first verb, such as "approve" or "not approve". A question only reads."""
    text = fold(plain(message[:QUERY_CHARACTERS]))
    if GRAMMAR["asks"].search(text):
        return READ
    for verb in _VERBS.finditer(text):
        before = _CLAUSE_END.split(text[: verb.start()])[-1]
        if not (
            GRAMMAR["describes"].search(before)
            or GRAMMAR["describes_after"].match(text, verb.end())
        ):
            return f"not {verb.lastgroup}" if GRAMMAR["negates"].search(before) else verb.lastgroup
    return None


def actions_of(tool: Tool[Any, Any]) -> set[str]:
    found = {*filter(None, map(action_of, phrases_of(tool)))}
    return found | {READ} if tool.level == "read" else found


def verbs_of(tool: Tool[Any, Any]) -> list[str]:
    """The word lists of its actions."""
    return [verbs for action, verbs in WORDS["actions"].items() if action in actions_of(tool)]
