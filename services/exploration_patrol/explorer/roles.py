"""Tells the values of a pair apart by their words: from and to, or adults and children."""

import re
from functools import lru_cache

from exploration_patrol.explorer.lexicon import any_of, data

FIRST, SECOND = -2, 2
"""A rank between these only leans to one side, and 0 is no evidence."""
AXES = ("direction", "age", "name", "preference")

_ROLES = data("roles")
_FILLERS = any_of(_ROLES["between"]["fillers"]).pattern
_DEPARTS, _ARRIVES = (any_of(_ROLES["travel"][verb]) for verb in ("departs", "arrives"))
_TRAVEL_RANKS = {"date": (1, -1), "time": (0, 0)}


def _lead(patterns: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?:{any_of(patterns).pattern})(?=(?:\W|{_FILLERS})*$)")


_SIDES = {"first": FIRST, "second": SECOND}
_WORDS = {
    axis: [(any_of(_ROLES[axis][side]["words"]), rank) for side, rank in _SIDES.items()]
    for axis in AXES
}
_LEADS = [(_lead(_ROLES["direction"][side]["leads"]), rank) for side, rank in _SIDES.items()]


@lru_cache(maxsize=1024)
def ranks(axis: str, kind: str, text: str) -> tuple[int, ...]:
    """The rank of each word in folded `text` that has one, in the order of the text."""
    marks = _WORDS[axis]
    if axis == "direction":
        departs, arrives = _TRAVEL_RANKS.get(kind, (FIRST, SECOND))
        marks = [*marks, *_LEADS, (_DEPARTS, departs), (_ARRIVES, arrives)]
    found = ((m.end(), rank) for pattern, rank in marks for m in pattern.finditer(text.strip()))
    return tuple(rank for _, rank in sorted(found) if rank)


def lead_rank(text: str) -> int:
    """The rank of a word such as "to" at the end of a text, which belongs to the next value."""
    return next((rank for pattern, rank in _LEADS if pattern.search(text)), 0)


def rank_of(axis: str, kind: str, name: str) -> int:
    """The rank of a label or a question. One with words of both sides has none."""
    found = ranks(axis, kind, name)
    firm = {rank for rank in found if rank in (FIRST, SECOND)} or {*found}
    return firm.pop() if len(firm) == 1 else 0


def order(one: int, other: int) -> int:
    """1 if the ranks put `one` first, -1 if they put it second, and 0 if they can't tell."""
    if one == other or (abs(one - other) < SECOND and not (one and other)):
        return 0
    return 1 if one < other else -1


def agreement(kind: str, label: str, question: str) -> int:
    """Positive if a label and a question are on the same side, and negative if on opposite ones."""
    return sum(rank_of(axis, kind, label) * rank_of(axis, kind, question) for axis in AXES)
