"""Collects effects into a list that a person or a model can act on."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from importlib.resources import files
from typing import NamedTuple

from counterfoil_contracts.artifact_store import Finding

REMEDIES: dict[str, str] = tomllib.loads((files(__package__) / "remedies.toml").read_text("utf-8"))

MAX_NODES = 2_500_000
MAX_DEPTH = 512
_MAX_LISTED = 100  # keeps a refusal within one message
_MAX_CHARACTERS = 160


class Effect(NamedTuple):
    kind: str
    excerpt: str
    cue: str
    """Text by which to find it in the source, since lexbor keeps no positions."""


class OverBudget(Exception):
    pass


def within_budget(nodes: int, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise OverBudget(f"Its elements are nested more than {MAX_DEPTH} deep.")
    if nodes > MAX_NODES:
        raise OverBudget(f"It has more than {MAX_NODES:,} nodes.")


class Findings:
    """Of one reading of a file. Repeats are counted, as is all of a kind past the list's end."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._counts: Counter[tuple[str, str]] = Counter()
        self._places: dict[tuple[str, str], tuple[str, int | None]] = {}

    def add(self, effect: Effect, path: Callable[[], list[str]], line: int | None = None) -> None:
        key = effect.kind, _short(effect.excerpt)
        if key not in self._places and len(self._places) >= _MAX_LISTED:
            key = effect.kind, "(others of this kind)"
        if key not in self._places:
            self._places[key] = _short(" > ".join(path()[-5:])), line or self._line_of(effect.cue)
        self._counts[key] += 1

    def listed(self) -> list[Finding]:
        return [
            Finding(
                kind=kind,
                place=place,
                line=line,
                excerpt=excerpt,
                count=self._counts[kind, excerpt],
                remedy=REMEDIES[kind],
            )
            for (kind, excerpt), (place, line) in self._places.items()
        ]

    def _line_of(self, cue: str) -> int | None:
        # Line ends and character references are not as they were in the source.
        start = cue.strip()[:_MAX_CHARACTERS].partition("\n")[0].partition("&")[0].encode()
        offset = self._source.find(start) if start else -1
        return self._source.count(b"\n", 0, offset) + 1 if offset >= 0 else None


def merged(readings: Iterable[list[Finding]]) -> list[Finding]:
    """What any of the readings found, once."""
    found: dict[tuple[str, str], Finding] = {}
    for reading in readings:
        for finding in reading:
            found.setdefault((finding.kind, finding.excerpt), finding)
    return list(found.values())[: _MAX_LISTED + len(REMEDIES)]


def _short(text: str) -> str:
    text = " ".join(text[: 4 * _MAX_CHARACTERS].split())
    return text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 1]}…"
