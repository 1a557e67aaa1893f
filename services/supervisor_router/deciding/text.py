"""What is compared of two texts, in Chinese and English alike."""

import re
import unicodedata
from collections.abc import Set
from functools import lru_cache
from itertools import pairwise

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+")
_CODE = re.compile(r"\b([A-Za-z]{1,3}|\d[A-Za-z])-?\d{2,}\b|\b([A-Z]{1,3})\d\b", re.ASCII)
_DIGITS = re.compile(r"\d+")
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|[，。；：、！？\n]")


def plain(text: str) -> str:
    """Equal for texts that differ only in case, width, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(_WORD.findall(folded)) or folded.strip()


def masked(text: str) -> str:
    """Of a code only its shape is left: CA1234 and MU5101 are alike, and G102 is not."""
    text = unicodedata.normalize("NFKC", text)
    return _CODE.sub(lambda code: "X" * len(code[1] or code[2]) + "100", text)


def grams(text: str) -> list[str]:
    """Character n-grams, words, pairs of words, and the letters of codes."""
    words = _WORD.findall(_DIGITS.sub("0", masked(text).casefold()))
    found = [gram for word in words for gram in _grams_of(word)]
    found += map("|".join, pairwise(words))
    return found + [f"#{code[1] or code[2]}".casefold() for code in _CODE.finditer(text)]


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
