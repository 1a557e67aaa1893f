"""Finds where a reply copies a message, whatever it did to the case and the punctuation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from counterfoil_text.normalize import blank
from exploration_patrol.explorer.lexicon import has

_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+(?:'[a-z]+)?")


class Copy(NamedTuple):
    start: int
    end: int
    """Where it stands in the reply."""
    source: slice
    """The part of the message that it copies."""
    from_start: bool
    to_end: bool

    @property
    def is_whole(self) -> bool:
        return self.from_start and self.to_end


class _Letters:
    """A text's words run together, so that "it's", "its" and "it s" are the same."""

    def __init__(self, text: str, *, reflected: bool) -> None:
        words = [w for w in _WORD.finditer(text) if not (reflected and has("pronoun", w[0]))]
        places = [[at for at in range(*word.span()) if text[at] != "'"] for word in words]
        self.places = [at for word in places for at in word]
        self.text = "".join(text[at] for at in self.places)
        self.edges = {0, *accumulate(map(len, places))}

    def span(self, start: int, length: int) -> tuple[int, int]:
        return self.places[start], self.places[start + length - 1] + 1


def word_count(text: str) -> float:
    """A Chinese word has about two characters."""
    return sum(1 if word.isascii() else 0.5 for word in _WORD.findall(text))


@lru_cache(maxsize=1024)
def copies(message: str, reply: str, *, reflected: bool = False) -> tuple[Copy, ...]:
    """The longest runs of a folded message's words in a folded reply. A run may be cut short.

    If `reflected`, pronouns are skipped, so that "my table" is copied by "your table".
    """
    said, heard = _Letters(message, reflected=reflected), _Letters(reply, reflected=reflected)
    found = []
    for source, at, length in _runs(said, heard):
        part = slice(*said.span(source, length))
        to_end = source + length == len(said.text)
        found.append(Copy(*heard.span(at, length), part, source == 0, to_end))
    return tuple(found)


def own_words(reply: str, messages: Iterable[str]) -> str:
    """A folded reply, with blanks where it gives back a phrase of the user's."""
    own = reply
    for message in messages:
        for copy in copies(message, reply, reflected=True):
            if word_count(message[copy.source]) >= 2:
                own = blank(own, copy.start, copy.end)
    return own


def _runs(said: _Letters, heard: _Letters) -> Iterator[tuple[int, int, int]]:
    """Each run's start in the message, its start in the reply, and its length."""
    sources, covered = sorted(said.edges)[:-1], 0
    for at in sorted(heard.edges)[:-1]:
        if at < covered:
            continue
        ahead = heard.text[at : at + len(said.text)]
        alike = (source for source in sources if said.text[source] == ahead[0])
        lengths = {source: _common_length(said.text[source:], ahead) for source in alike}
        source = max(lengths, key=lengths.__getitem__, default=0)
        length = next(n for n in range(lengths.get(source, 0), -1, -1) if at + n in heard.edges)
        if length:
            covered = at + length
            yield source, at, length


def _common_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
