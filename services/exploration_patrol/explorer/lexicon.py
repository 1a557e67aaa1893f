"""The explorer's word lists, and the functions that normalise text and match it against them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from counterfoil_text import plain
from counterfoil_text.data_files import toml_file

_MARKS = str.maketrans("‘“”", '\'""') | {0x2460 + n: f" {n + 1}) " for n in range(9)}  # ① to ⑨
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_HAN_RUN = re.compile(r"[\u4e00-\u9fff]+")


def data(name: str) -> dict[str, Any]:
    return toml_file(__package__, f"data/{name}.toml")


def any_of(patterns: Iterable[str], anywhere: Iterable[str] = ()) -> re.Pattern[str]:
    """English patterns match whole words. Chinese ones match anywhere."""
    bounded = (
        rf"(?<![a-z])(?:{each})(?![a-z])" if each.isascii() and "\\u" not in each else each
        for each in patterns
    )
    return re.compile("|".join(chain(bounded, anywhere)) or "(?!)")


@lru_cache(maxsize=1024)
def fold(text: str) -> str:
    """Plain text in lower case, without Markdown's bold marks."""
    return plain(_BOLD.sub(r"\1", text.translate(_MARKS))).lower()


@lru_cache(maxsize=1024)
def find(phrase: str, text: str) -> re.Match[str] | None:
    """`phrase` in folded `text`, but not as a part of a longer word or number."""
    escaped = re.escape(folded := fold(phrase))
    edges = [
        r"\d" if edge.isdigit() else "[a-z]" if edge.isascii() and edge.isalpha() else "(?!)"
        for edge in (folded[:1], folded[-1:])
    ]
    return re.search(rf"(?<!{edges[0]}){escaped}(?!{edges[1]})", text)


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """What a text is about: the stems of English words, and pairs of Chinese characters."""
    folded = fold(text).replace("_", " ")
    words = (word for word in re.findall(r"[a-z]+", folded) if word not in _FILLER)
    stems = {re.sub(r"(?<=...)(?:ation|ing|ed|es|e|s)$", "", word)[:6] for word in words}
    runs = _HAN_RUN.findall("".join(" " if char in _HAN_FILLER else char for char in folded))
    pairs = (run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1)))
    return frozenset([*stems, *pairs])


KINDS = data("kinds")
LINES: dict[str, dict[str, list[str]]] = data("lines")
CUES = {
    name: any_of([*lists.get("en", ()), *lists.get("zh", ())], lists.get("any", ()))
    for name, lists in data("cues").items()
}
_FILLER = frozenset(KINDS["words"]["filler"].split())
_HAN_FILLER = frozenset(word for word in _FILLER if not word.isascii())


@lru_cache(maxsize=1024)
def has(cue: str, text: str) -> bool:
    return CUES[cue].search(text) is not None
