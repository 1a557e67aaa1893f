"""The features by which the router compares Chinese and English texts."""

import re
from collections.abc import Set
from functools import lru_cache
from itertools import pairwise

from counterfoil_text.normalize import half_width

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+")
_CODE = re.compile(r"\b([A-Za-z]{1,3}|\d[A-Za-z])-?\d{2,}\b|\b([A-Z]{1,3})\d\b", re.ASCII)
_DIGITS = re.compile(r"\d+")
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|[，。；：、！？\n]")


def plain(text: str) -> str:
    """A key that is equal for texts that differ only in case, width, spacing and punctuation."""
    folded = half_width(text).casefold()
    return "".join(_WORD.findall(folded)) or folded.strip()


def masked(text: str) -> str:
    """Reduces each code to its shape, so that CA1234 equals MU5101 but not G102."""
    return _CODE.sub(lambda code: "X" * len(code[1] or code[2]) + "100", half_width(text))


@lru_cache(200)  # a message comes back in the next turn's history
def grams(text: str) -> tuple[str, ...]:
    """Character n-grams, words, pairs of words, and the letters of codes."""
    words = _WORD.findall(_DIGITS.sub("0", masked(text).casefold()))
    found = [gram for word in words for gram in _grams_of(word)]
    found += map("|".join, pairwise(words))
    return *found, *(f"#{code[1] or code[2]}".casefold() for code in _CODE.finditer(text))


@lru_cache(5000)
def _grams_of(word: str) -> tuple[str, ...]:
    if "\u3400" <= word[0] <= "\u9fff":
        return (*word, *map("".join, pairwise(word)))
    word = f" {word} "
    return (*(word[i : i + n] for n in (3, 4, 5) for i in range(len(word) - n + 1)), word)


def dice(some: Set[str], others: Set[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others) or 1)


def clauses(description: str) -> list[str]:
    return [clause for part in _CLAUSE_END.split(description) if (clause := part.strip())]
