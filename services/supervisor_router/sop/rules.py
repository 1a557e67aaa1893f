"""Parses a rule: a line of prose that ends in an arrow and an agent, with its sample values."""

import re
from dataclasses import dataclass
from typing import Literal

from counterfoil_text import plain
from counterfoil_text.cues import Cues
from supervisor_router.sop.examples import ARROW, LONGEST_LINE, QUOTE

Reach = Literal["alone", "anywhere", "subject"]

_says = Cues(__package__)
_RULE = re.compile(
    rf"(?P<condition>.+?)\s*{ARROW}\s*"
    r"(?:`(?P<ticked>[^`]{1,100})`|(?P<bare>[\w.-]{0,99}\w)(?=\s*(?:[(,;。]|\.?$)))"
    r"(?:\s*\([^)]*\))?[\s,;.。]*"
)
_QUOTED = re.compile(rf"(?<![A-Za-z])(?:{QUOTE}|`)(.+?)(?:{QUOTE}|`)(?![A-Za-z])")
_BRACKETED = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")
_INTRODUCED = re.compile(
    rf"(?:{_says.patterns['for_example'].pattern})[.:,\s]*([^()\[\]【】;。]+)",
    re.IGNORECASE | re.ASCII,
)
_BETWEEN_SAMPLES = re.compile(r"[,、/]|\b(?:or|and|etc)\b|或者?|等等?|之类|\.\.\.")
_CODE = re.compile(r"(?<![\w-])(?:[A-Za-z][A-Za-z-]*\d|\d[A-Z]\d|\d{6})[\w-]*", re.ASCII)
_SAMPLE_CHARACTERS = 30


@dataclass(frozen=True)
class SopRule:
    condition: str
    agent: str
    scene: str | None
    line: int
    subject: str
    """The condition without its samples."""
    samples: tuple[str, ...]
    reach: Reach
    """Whether a sample decides only `alone`, `anywhere` in a message, or on the rule's subject."""
    opening_only: bool
    needs_model: bool
    """The condition negates, compares or depends on the history."""


def read_rules(text: str, line: int, scene: str | None) -> list[SopRule]:
    found = _RULE.finditer(plain(text)) if len(text) <= LONGEST_LINE else ()
    return [_rule(m["condition"], (m["ticked"] or m["bare"]).strip(), scene, line) for m in found]


def _rule(condition: str, agent: str, scene: str | None, line: int) -> SopRule:
    samples = _samples(condition)
    subject = _says.patterns["opening"].sub("", _without(samples, condition)).strip(" ,:")
    reaches: tuple[Reach, ...] = ("alone", "anywhere")
    return SopRule(
        condition,
        agent,
        scene,
        line,
        subject,
        samples,
        reach=next((reach for reach in reaches if _says(reach, subject)), "subject"),
        opening_only=_says("opening", condition),
        needs_model=_says("needs_reasoning", subject),
    )


def _samples(condition: str) -> tuple[str, ...]:
    """Quoted words, codes, what follows "e.g.", and lists in brackets."""
    found = [*_QUOTED.findall(condition), *_CODE.findall(condition)]
    rest = _QUOTED.sub(",", condition)
    listed = [_BETWEEN_SAMPLES.split(text) for text in _INTRODUCED.findall(rest)]
    for text in _BRACKETED.findall(_INTRODUCED.sub("", rest)):
        if len(items := _BETWEEN_SAMPLES.split(text)) > 1:
            listed.append(items)
    words = (item.strip(" .") for items in listed for item in items)
    found += (w for w in words if 1 < len(w) <= _SAMPLE_CHARACTERS and not _CODE.search(w))
    return tuple(dict.fromkeys(found))


def _without(samples: tuple[str, ...], condition: str) -> str:
    """Drops the brackets that hold samples. Elsewhere, a sample is part of the sentence."""
    return _BRACKETED.sub(lambda m: "" if any(s in m[1] for s in samples) else m[0], condition)
