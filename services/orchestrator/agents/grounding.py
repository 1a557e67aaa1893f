"""Whether every figure and link in a model's answer stands in its tool results."""

import re
from decimal import Decimal

from counterfoil_text.cues import plain
from counterfoil_text.numerals import as_digits

_IDENTIFIER = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32,}\b", re.ASCII
)
_LIST_MARK = re.compile(r"^\s*\d{1,2}[.)、](?!\d)", re.MULTILINE)
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?", re.ASCII)
_SPELT = re.compile(
    r"[一二两三四五六七八九十][零一二两三四五六七八九十]*[百千万][零一二两三四五六七八九十百千万]*"
)
_LINK = re.compile(r"/api/v1/[\w/-]+", re.ASCII)


def _figures(text: str) -> set[Decimal]:
    return {Decimal(n.replace(",", "")) for n in _NUMBER.findall(_IDENTIFIER.sub(" ", text))}


def is_grounded(answer: str, results: str) -> bool:
    said = _SPELT.sub(lambda spelt: as_digits(spelt[0]), _LIST_MARK.sub(" ", plain(answer)))
    links_exist = all(link in results for link in _LINK.findall(said))
    return links_exist and _figures(said) <= _figures(results)
