"""Parses the numbered or lettered choices that a reply offers."""

import re
from typing import NamedTuple

from exploration_patrol.explorer.lexicon import terms

_MARKER = re.compile(
    r"(?:(?<![a-z0-9$/.-])(?<!\d:)[(\[【]?(?P<key>\d|[a-h])(?:[)\]】、]|[.:](?!\d)| [-=–] )"
    r"|(?:press|reply|type|enter|send|or|,) (?P<spoken>\d) (?:for|to) "
    r"|(?:回复|输入|按) ?(?P<chinese>\d)(?!\d))"
)
_END = re.compile(r"\n|[。?]|\. ")


class Option(NamedTuple):
    key: str
    text: str


def split_options(text: str) -> tuple[str, tuple[Option, ...]]:
    """Splits folded text into the rest and its options, which count up from "1" or "a"."""
    run: list[re.Match[str]] = []
    for marker in _MARKER.finditer(text):
        if run and ord(_key(marker)) == ord(_key(run[-1])) + 1:
            run.append(marker)
        elif _key(marker) in "1a" and len(run) < 2:
            run = [marker]
    if len(run) < 2:
        return text, ()
    tail = _END.search(text, run[-1].end() + 1)
    ends = [marker.start() for marker in run[1:]] + [tail.start() if tail else len(text)]
    options = tuple(
        Option(_key(marker), text[marker.end() : end].strip(" \n,;."))
        for marker, end in zip(run, ends, strict=True)
    )
    return f"{text[: run[0].start()]}\n{text[ends[-1] :]}", options


def closest(options: tuple[Option, ...], wanted: str) -> Option | None:
    """The option that shares most terms with `wanted`. Terms in many options weigh less."""
    about = [terms(option.text) for option in options]

    def likeness(index: int) -> float:
        shared = about[index] & terms(wanted)
        rarity = sum(1 / sum(term in other for other in about) for term in shared)
        characters = {c for c in options[index].text if c > "\u4e00"} & set(wanted)
        return rarity + len(characters) / 10

    best = max(range(len(options)), key=likeness)
    return options[best] if likeness(best) else None


def _key(marker: re.Match[str]) -> str:
    return marker["key"] or marker["spoken"] or marker["chinese"]
