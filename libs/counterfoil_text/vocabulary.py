"""Finds the words of a message that a skill has not accounted for.

>>> Vocabulary("approve claims? 批准 报销单").unread("Please approve the leave request")
['leave request']
"""

import re
from collections.abc import Iterable
from functools import cache

from counterfoil_text.normalize import BLANK, HAN, WORDS, either, fold, plain

MAX_CHARACTERS = 2000
"""A longer message is not read, and counts as unknown."""

_COURTESY: str = WORDS["courtesy"]["words"]
_PARTICLES: str = WORDS["courtesy"]["particles"]
_WORD = re.compile(rf"{HAN}+|(?:(?!{HAN})[^\W_])+(?:[-.&'/_@](?:(?!{HAN})[^\W_])+)*")
_PART = re.compile(r"[的把给]*(?P<it>\S+?)[的了吧吗]*(?!\S)")
_MAX_PHRASES, _PHRASE_CHARACTERS = 6, 40


class Vocabulary:
    """The words that a skill understands, besides those of courtesy, which ask for nothing."""

    def __init__(self, *entries: str, texts: Iterable[str] = ()) -> None:
        """`entries` are lists of patterns, as for `either`. The words of `texts` count too."""
        self._entries = (_COURTESY, *entries)
        self._terms = {term for text in texts for term in terms_of(text)}

    def unread(self, message: str) -> list[str]:
        """The runs of unknown words, as they were typed. A `BLANK` in the message is no word."""
        typed = plain(message.replace(BLANK, ";"))
        if len(typed) > MAX_CHARACTERS:
            return [typed[:_PHRASE_CHARACTERS] + "…"]
        text = fold(typed)
        patterns = (pattern for entries in self._entries for pattern in _patterns_of(entries))
        known = {n for each in patterns for m in each.finditer(text) for n in range(*m.span())}
        runs: list[list[int]] = []
        for word in _WORD.finditer(text):
            for start, end in self._unknown_parts(word, known):
                if runs and text[runs[-1][1] : start] == " ":
                    runs[-1][1] = end
                else:
                    runs.append([start, end])
        phrases = (typed[start:end][:_PHRASE_CHARACTERS] for start, end in runs)
        return list(dict.fromkeys(phrases))[:_MAX_PHRASES]

    def _unknown_parts(self, word: re.Match[str], known: set[int]) -> list[tuple[int, int]]:
        text, start = word[0], word.start()
        if not re.match(HAN, text):
            text = text.removesuffix("'s")
            covered = known.issuperset(range(start, start + len(text)))
            return [] if covered or _stem(text) in self._terms else [(start, start + len(text))]
        pairs = (n for n in range(len(text)) if text[n : n + 2] in self._terms)
        paired = {place for n in pairs for place in (n, n + 1)}
        left = "".join(" " if n in paired or start + n in known else c for n, c in enumerate(text))
        # Particles alone say nothing, but beside another character they may be part of its word.
        parts = (part for part in _PART.finditer(left) if part["it"].strip(_PARTICLES))
        return [(start + part.start("it"), start + part.end("it")) for part in parts]


def terms_of(text: str) -> set[str]:
    """English words without their endings, and each pair of neighbouring Chinese characters."""
    terms: set[str] = set()
    for word in _WORD.findall(fold(plain(text))):
        if re.match(HAN, word):
            terms.update(word[n : n + 2] for n in range(max(len(word) - 1, 1)))
        else:
            terms.add(_stem(word))
    return terms


@cache
def _patterns_of(entries: str) -> list[re.Pattern[str]]:
    """An entry that is more than a word stands alone, or its match could hide a longer one."""
    words = " ".join(entry for entry in entries.split() if entry.isalnum())
    others = (entry for entry in entries.split() if not entry.isalnum())
    return [re.compile(either(each)) for each in (words, *others) if each]


def _stem(word: str) -> str:
    return word.removesuffix("'s").removesuffix("s")
