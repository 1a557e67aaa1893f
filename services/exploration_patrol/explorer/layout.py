"""Finds where a summary states each value, and the words that label it there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from exploration_patrol.explorer.facts import GoalFact
from exploration_patrol.explorer.lexicon import find, fold
from exploration_patrol.explorer.mentions import alphanumeric, mentions

Span = tuple[int, int]

_TABLE = re.compile(r"(?:^[^\n|]*\|[^\n]*(?:\n|\Z))+", re.MULTILINE)
_TABLE_START = re.compile(r"^[^|\n]+[.:。!] ?(?=\|[^\n]*\|\n\|)", re.MULTILINE)
_RULE = re.compile(r"[-:| +]+")
_LEADER = re.compile(
    r" ?(?:\.{4,}|(?<= )\.{3}(?= )|(?<![<>=])=(?![>=])) ?|:\n(?=[^\n:]+$)", re.MULTILINE
)
_DASHED_FIELD = re.compile(r"^(\W*[^\W\d][^\n:\d]{0,24}?) [-–—] (?=[^\n]+$)", re.MULTILINE)
_BOUNDARY = re.compile(r"[\n;,。!?、|•·/]|\.(?: |$)| and | with | & |和|及")
_FIELD_END = re.compile(r"\w.*[:\]】][ \"'「]*$")
_WINDOW = 40
"""How many characters beside a value may be its label."""
_MAX_PLACES = 4


@dataclass(frozen=True)
class Placement:
    """One statement of a value, with the rest of its clause up to the neighbouring values."""

    start: int
    end: int
    lead: str
    trail: str
    shares_lead: bool
    shares_trail: bool
    """Whether those words stand between two values, and so may belong to the other."""

    @property
    def is_field(self) -> bool:
        return is_label(self.lead)


def is_label(lead: str) -> bool:
    return _FIELD_END.search(lead) is not None


@lru_cache(maxsize=256)
def as_fields(text: str) -> str:
    """Folded text in which tables, and lists with leaders or dashes, are `label: value` lines."""
    text = _LEADER.sub(": ", _TABLE.sub(_table_as_fields, _TABLE_START.sub("\\g<0>\n", text)))
    dashed, count = _DASHED_FIELD.subn(r"\1: ", text)
    return dashed if count > 1 else text


def lead_of(text: str, start: int) -> str:
    """The words from the start of a clause up to a value."""
    return _BOUNDARY.split(text[max(start - _WINDOW, 0) : start])[-1]


def placements(facts: Sequence[GoalFact], text: str) -> dict[GoalFact, list[Placement]]:
    found = {fact: [*_spans(fact, text)] for fact in facts}
    worded = {span for fact, spans in found.items() if not fact.core for span in spans}
    # "York" is not stated by "New York", nor is 3 by "3 Mill Lane".
    outer = {
        span
        for spans in found.values()
        for span in spans
        if not any(other[0] <= span[0] and span[1] <= other[1] for other in worded - {span})
    }
    return {
        fact: [_placed(span, outer, text) for span in spans if span in outer]
        for fact, spans in found.items()
    }


def _placed(span: Span, values: set[Span], text: str) -> Placement:
    start, end = span
    before = max((other for _, other in values if other <= start), default=None)
    after = min((other for other, _ in values if other >= end), default=None)
    leads, trails = _BOUNDARY.split(text[before:start]), _BOUNDARY.split(text[end:after])
    return Placement(
        start,
        end,
        lead=leads[-1][-_WINDOW:],
        trail=trails[0][:_WINDOW],
        shares_lead=before is not None and len(leads) == 1,
        shares_trail=after is not None and len(trails) == 1,
    )


def _spans(fact: GoalFact, text: str) -> list[Span]:
    return [span for span, _ in zip(_all_spans(fact, text), range(_MAX_PLACES), strict=False)]


def _all_spans(fact: GoalFact, text: str) -> Iterator[Span]:
    if fact.core:
        yield from ((m.start, m.end) for m in mentions(text) if fact.is_meant_by(m))
    elif fact.kind in ("phone", "code") and len(bare := alphanumeric(fold(fact.value))) >= 5:
        grouped, masked = r"\W{0,2}".join(bare), rf"(?:\d*[*x•]+|(?<![\w-])|(?<=号)){bare[-4:]}"
        yield from (m.span() for m in re.finditer(rf"(?:{grouped}|{masked})(?!\d)", text))
    elif first := find(fact.value, text):
        yield from (m.span() for m in first.re.finditer(text))
    elif fact.kind == "place" and (words := fold(fact.value).split()) and fact.value.isascii():
        short = words[0][:3] if len(words) == 1 else "".join(word[0] for word in words)
        yield from (m.span() for m in re.finditer(rf"\b{re.escape(short)}c?\b", text))


def _table_as_fields(table: re.Match[str]) -> str:
    lines = [line.strip() for line in table[0].splitlines()]
    rows = [
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in lines
        if not _RULE.fullmatch(line)
    ]
    if len(rows) < 2 or len({len(row) for row in rows}) > 1:
        return table[0]
    # Two columns are labels and values, unless they are one row under a heading.
    has_heading = len(rows[0]) > 2 or (len(rows) == 2 and bool(_RULE.fullmatch(lines[1])))
    if has_heading:
        rows = [[*field] for row in rows[1:] for field in zip(rows[0], row, strict=True)]
    return "".join(f"{': '.join(row)}\n" for row in rows)
