"""The forms that text is put into before it is matched, and the way back to the original."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import Self

from counterfoil_text.data_files import toml_file

WORDS = toml_file("counterfoil_text", "words.toml")
HAN = r"[\u3400-\u9fff]"
BLANK = "\x1f"
"""Stands for text that a rule has taken. Like a space, it ends a word."""

# A Chinese comma between digits is a pause (35，2个人), unless it groups thousands (1，200).
_PAUSE = re.compile(r"，(?<=\d，)(?=\d\d?(?!\d)|\d{4})")
_UNUSUAL = re.compile(r".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]+|[^\x00-\x7f\u3400-\u9fff]")
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\ud800-\uf8ff\ufeff\U000e0000-\U0010ffff]"
)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_FOLDED = str.maketrans(
    WORDS["simplified"]["from"] + ascii_uppercase + "’、–—",
    WORDS["simplified"]["to"] + ascii_lowercase + "';--",
)


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def plain(text: str) -> str:
    """Half-width, with straight apostrophes, single spaces and nothing invisible."""
    visible = _INVISIBLE.sub("", half_width(_PAUSE.sub(", ", text)))
    return _SPACES.sub(" ", visible).replace("’", "'").strip()


def fold(plain_text: str) -> str:
    """In lower case and simplified characters. Every character keeps its place."""
    return plain_text.translate(_FOLDED)


def blank(text: str, start: int, end: int) -> str:
    return text[:start] + BLANK * (end - start) + text[end:]


def either(entries: str) -> str:
    """A pattern for any entry of a word list. An English entry matches whole words only."""
    longest_first = sorted(entries.split(), key=len, reverse=True)
    word_edge = "(?!(?<=[a-z])[a-z])"
    return f"(?:{word_edge}(?:{'|'.join(longest_first).replace('_', ' ')}){word_edge})"


def first_matches(patterns: Sequence[re.Pattern[str]], text: str) -> Iterator[re.Match[str]]:
    """Where the matches of two patterns overlap, the earlier pattern wins."""
    taken: set[int] = set()
    for match in (match for pattern in patterns for match in pattern.finditer(text)):
        if taken.isdisjoint(places := range(*match.span())):
            taken.update(places)
            yield match


@dataclass(frozen=True)
class TracedText:
    """A rewritten text that knows where each of its characters stood in the original."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def origin(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]

    def sub(self, pattern: re.Pattern[str], rewrite: Callable[[str], str]) -> Self:
        text, done = "", 0
        starts: list[int] = []
        ends: list[int] = []
        for match in pattern.finditer(self.text):
            if (new := rewrite(match[0])) != match[0]:
                start, end = self.origin(*match.span())
                text += self.text[done : match.start()] + new
                starts += [*self.starts[done : match.start()], *[start] * len(new)]
                ends += [*self.ends[done : match.start()], *[end] * len(new)]
                done = match.end()
        if not done:
            return self
        rest = slice(done, None)
        return type(self)(
            text + self.text[rest], [*starts, *self.starts[rest]], [*ends, *self.ends[rest]]
        )


def traced_plain(text: str) -> TracedText:
    """Like `plain`, but slower, because it keeps the way back."""
    traced = TracedText.of(text).sub(_PAUSE, lambda _: ", ").sub(_UNUSUAL, half_width)
    return traced.sub(_INVISIBLE, lambda _: "").sub(_SPACES, lambda _: " ")
