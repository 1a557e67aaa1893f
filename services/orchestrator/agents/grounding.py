"""Whether every figure and link in a model's answer appears in its tool results."""

import re
from decimal import Decimal

from counterfoil_text import plain
from counterfoil_text.numerals import standard_numbers_in

_IDENTIFIER = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32,}\b", re.ASCII
)
_LIST_MARK = re.compile(r"^\s*\d{1,2}[.)、](?!\d)", re.MULTILINE)
_LINK = re.compile(r"/api/v1/[\w/-]+", re.ASCII)


def _figures(text: str) -> set[Decimal]:
    """Leaves out small numbers in words, which are mostly prose: "one of them", 一下."""
    numbers = standard_numbers_in(_IDENTIFIER.sub(" ", text))
    return {value for match, value in numbers if match[0][0].isdigit() or value >= 100}


def is_grounded(answer: str, results: str) -> bool:
    said = _LIST_MARK.sub(" ", plain(answer))
    links_exist = all(link in results for link in _LINK.findall(said))
    return links_exist and _figures(said) <= _figures(results)
