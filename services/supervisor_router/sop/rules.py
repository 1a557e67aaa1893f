"""Parses a rule: a line of prose that ends in an arrow and an agent, with its sample values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from counterfoil_text import plain
from counterfoil_text.cues import Cues
from supervisor_router.sop.examples import ARROW, LONGEST_LINE, QUOTE

Reach = Literal["alone", "anywhere", "subject"]

_says = Cues(__package__)
_TARGET = re.compile(
    rf"{ARROW}\s*(?:(?:{_says.patterns['send_to'].pattern})\s*)?"
    rf"(?:(?P<marked>`[^`]{{1,100}}`|{QUOTE}[\w.-]{{1,100}}{QUOTE})"
    r"|(?P<identifier>[A-Za-z0-9]{1,50}(?:_[A-Za-z0-9]{1,50})+)(?=\s)"
    r"|(?P<bare>[\w.-]{0,99}\w)(?=\s*(?:[(,;。!|]|\.\s|\.?$)))"
    r"(?P<note>\s*\([^)]*\))?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[;。]|\.\s")
_AROUND_A_CONDITION = " ,;.。!|"
_QUOTED = re.compile(rf"(?<![A-Za-z])(?:{QUOTE}|`)(.+?)(?:{QUOTE}|`)(?![A-Za-z])")
_BRACKETED = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]")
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
    loose_samples: tuple[str, ...]
    """Those only listed in brackets, which may narrow the subject: "complaints (hotel, car)"."""
    reach: Reach
    """Whether a sample decides only `alone`, `anywhere` in a message, or on the rule's subject."""
    opening_only: bool
    is_compound: bool
    """The condition joins two things, so one of them is not enough."""
    needs_model: bool
    """The rule negates, compares, makes an exception or depends on the history."""


def read_rules(text: str, line: int, scene: str | None) -> list[SopRule]:
    if len(text) > LONGEST_LINE or text.startswith("~~"):
        return []
    text, rules, start = plain(text), [], 0
    for target in _TARGET.finditer(text):
        condition = text[start : target.start()].strip(_AROUND_A_CONDITION)
        is_a_step = target["bare"] and has_arrow(condition)  # as in "order → pay → ship"
        if condition and not is_a_step:
            agent = target["identifier"] or target["bare"] or target["marked"][1:-1].strip()
            remark = (target["note"] or "") + _SENTENCE_END.split(text[target.end() :])[0]
            rules.append(_rule(condition, agent, remark, scene, line))
        start = target.end()
    return rules


def has_arrow(text: str) -> bool:
    return bool(re.search(ARROW, text))


def without_codes(text: str) -> str:
    return _CODE.sub("", text)


def _rule(condition: str, agent: str, remark: str, scene: str | None, line: int) -> SopRule:
    """`remark` is the rest of the sentence, after the agent."""
    stated, loose = _stated_samples(condition), _bracketed_samples(condition)
    samples = tuple(dict.fromkeys((*stated, *loose)))
    subject = _says.patterns["opening"].sub("", _without(samples, condition)).strip(" ,:")
    wording = _QUOTED.sub('""', subject)  # quoted words are the user's, and are no cues
    is_compound = _says("joins", _INTRODUCED.sub("", wording))
    reaches: tuple[Reach, ...] = ("alone", "anywhere")
    reach: Reach = next((reach for reach in reaches if _says(reach, wording)), "subject")
    return SopRule(
        condition,
        agent,
        scene,
        line,
        subject,
        samples,
        loose,
        reach,
        opening_only=_says("opening", condition),
        is_compound=is_compound,
        needs_model=(
            _says("needs_reasoning", wording)
            or (_says("contrast", wording) and reach != "alone")
            or _says("exception", remark)
            or bool(re.match(rf"\s*{ARROW}", remark))
            or has_arrow(wording)
            or (is_compound and wording.count('""') > 1)
        ),
    )


def _stated_samples(condition: str) -> tuple[str, ...]:
    """Quoted words, codes, and what follows "e.g."."""
    introduced = _INTRODUCED.findall(_QUOTED.sub(",", condition))
    listed = (item for text in introduced for item in _BETWEEN_SAMPLES.split(text))
    return (*_QUOTED.findall(condition), *_codes(condition), *_words(listed))


def _bracketed_samples(condition: str) -> tuple[str, ...]:
    rest = _INTRODUCED.sub("", _QUOTED.sub(",", condition))
    lists = (_BETWEEN_SAMPLES.split(text) for text in _BRACKETED.findall(rest))
    return _words(item for items in lists if len(items) > 1 for item in items)


def _codes(condition: str) -> Iterator[str]:
    """A code that only names the next word, as in "T2 lounges", stands for no others."""
    set_apart = " ".join((*_BRACKETED.findall(condition), *_INTRODUCED.findall(condition)))
    for code in _CODE.finditer(condition):
        after = condition[code.end() :].lstrip()
        names_a_word = after[:1].isalpha() and not _says.patterns["after_sample"].match(after)
        if code[0] in set_apart or _says("alone", condition) or not names_a_word:
            yield code[0]


def _words(items: Iterable[str]) -> tuple[str, ...]:
    words = (item.strip(" .") for item in items)
    return tuple(w for w in words if 1 < len(w) <= _SAMPLE_CHARACTERS and not _CODE.search(w))


def _without(samples: tuple[str, ...], condition: str) -> str:
    """Drops the brackets that hold samples. Elsewhere, a sample is part of the sentence."""
    return _BRACKETED.sub(lambda m: "" if any(s in m[1] for s in samples) else m[0], condition)
