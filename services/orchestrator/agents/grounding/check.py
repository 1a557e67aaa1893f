"""Whether every figure and link in a model's answer appears in its tool results."""

import re
from decimal import Decimal

from pydantic_core import to_json

from counterfoil_contracts.i18n import Text
from counterfoil_text import plain
from counterfoil_text.numerals import standard_numbers_in
from orchestrator.agents.grounding.evidence import Evidence, Objection

_IDENTIFIER = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32,}\b", re.ASCII
)
_LIST_MARK = re.compile(r"^\s*\d{1,2}[.)、](?!\d)", re.MULTILINE)
_LINK = re.compile(r"/api/v1/[\w/-]+", re.ASCII)


def _figures(text: str) -> set[Decimal]:
    """Leaves out small numbers in words, which are mostly prose: "one of them", 一下."""
    numbers = standard_numbers_in(_IDENTIFIER.sub(" ", text))
    return {value for match, value in numbers if match[0][0].isdigit() or value >= 100}


def objections(words: str, evidence: Evidence) -> list[Objection]:
    calls = (*evidence.earlier, *evidence.observations)
    results = to_json([(call.output, call.wording) for call in calls]).decode()
    known = _figures(results)
    return [
        Objection(line, Text("No tool's result shows this."))
        for line in _LIST_MARK.sub(" ", plain(words)).splitlines()
        if _figures(line) - known or any(link not in results for link in _LINK.findall(line))
    ]


def is_question(words: str) -> bool:
    return plain(words).endswith("?")
