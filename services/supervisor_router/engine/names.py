"""Recognises a message that differs from an example only in a name, such as a hotel's."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from counterfoil_text.data_files import data_file

_FUNCTION_WORDS = frozenset(data_file(__package__, "function_words.txt").split())
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_LONGEST_NAME = 8

Knows = Callable[[str], bool]


def tokens(text: str) -> list[str]:
    """Words, and Chinese characters."""
    return _TOKEN.findall(text)


def frame_around_name(example: Sequence[str], message: Sequence[str], knows: Knows) -> int:
    """How many tokens the two share, if all that differs is one name. Otherwise 0."""
    before = _common_start(example, message)
    after = _common_start(example[before:][::-1], message[before:][::-1])
    frame = (*example[:before], *example[len(example) - after :])
    if _FUNCTION_WORDS.issuperset(map(str.casefold, frame)):  # "我想…" goes before anything
        return 0
    old, new = (text[before : len(text) - after] for text in (example, message))
    # An example capitalises a name, but a user's message may not.
    if _is_name(old, knows) and not old[0][0].islower() and _is_name(new, knows):
        return before + after
    return 0


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    same = (a.casefold() == b.casefold() for a, b in zip(one, other, strict=False))
    return sum(takewhile(bool, same))


def _is_name(span: Sequence[str], knows: Knows) -> bool:
    """A name has only letters, and no word that the cards use. A code such as G102 is no name."""
    text = "".join(span)
    if len(text) < 2 or len(span) > _LONGEST_NAME or not text.isalpha():
        return False
    words = [f" {token.casefold()} " for token in span] + list(map("".join, pairwise(span)))
    return not any(map(knows, words))
