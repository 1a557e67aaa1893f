"""Divides a sentence into clauses, and tells those that state a fact from those that don't."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from counterfoil_text import Span
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import FIGURE, Mention, mentions_in
from orchestrator.agents.grounding.sentences import Sentence
from orchestrator.agents.grounding.words import CUES, cue

_BREAK = re.compile(
    rf"\((?![§¤¶]+\))|[,;]|:(?! ?[§¤¶]+(?![§¤¶]|,|;| and))| - |--"
    rf"|{CUES['conjunction'].pattern}",
    re.ASCII,
)
_LIST = re.compile(r"([§¤¶])(?: ?[,;&]? ?(?:and |or |[和与及或])? ?)(?=\1)")


@dataclass(frozen=True, eq=False)
class Clause:
    start: int
    text: str
    """Folded, with a placeholder for each character of a name, a figure or a date."""
    mentions: tuple[Mention, ...]
    figures: tuple[Span[Any], ...]
    asks: bool
    states_a_fact: bool
    """If not, it may repeat the person's own numbers."""
    is_example: bool
    is_heading: bool

    @property
    def names(self) -> list[Mention]:
        return [mention for mention in self.mentions if not mention.is_day]

    def after(self, figure: Span[Any]) -> str:
        return self.text[figure.end - self.start :][:40]


def clauses_in(sentence: Sentence, index: Index) -> list[Clause]:
    text, mentions, figures = mentions_in(sentence.text, index)
    is_optional = cue("closing", text) or cue("offer", text)
    is_open = sentence.is_question or cue("request", text) or cue("unreal", text)
    repeats = sentence.is_question and not is_optional
    clauses: list[Clause] = []
    asks = is_example = False
    for start, end in _bounds(text):
        words = text[start:end]
        # What comes before the question itself is stated: "I've approved it, anything else?"
        asks = asks or (sentence.is_question and (end == len(text) or cue("question", words)))
        repeats = repeats or asks or cue("request", words) or cue("repeating", words)
        is_example = is_example or (cue("example", words) and (is_open or not clauses))
        clause = Clause(
            start,
            words,
            tuple(mention for mention in mentions if start <= mention.start < end),
            tuple(figure for figure in figures if start <= figure.start < end),
            asks=asks,
            states_a_fact=not (repeats or cue("negation", words) or cue("unreal", words)),
            is_example=is_example,
            is_heading=sentence.is_heading,
        )
        clauses.append(clause)
    return clauses


def _bounds(folded: str) -> Iterator[tuple[int, int]]:
    """A list of names or of figures stays in one clause, unless its first name ends another."""
    joined = {
        place
        for match in _LIST.finditer(folded)
        if match.end() > match.end(1) and _is_a_list(match, folded)
        for place in range(*match.span())
    }
    start = 0
    for mark in _BREAK.finditer(folded):
        if mark.start() not in joined and folded[start : mark.start()].strip(" ,;:(-"):
            yield start, mark.start()
            start = mark.start()
    yield start, len(folded)


def _is_a_list(match: re.Match[str], folded: str) -> bool:
    """Not so in "¤ came from §, and § had ¤", or in "I approved § and § was rejected"."""
    before = re.split(r"[,;:]", folded[max(0, match.start() - 80) : match.start()])[-1]
    after = re.split(r"[,;:]", folded[match.end() : match.end() + 80])[0]
    has_figures = FIGURE in before and FIGURE in after
    has_verbs = cue("ends_a_clause", before) and cue("opens_a_clause", after)
    return match[1] == FIGURE or not (has_figures or has_verbs)
