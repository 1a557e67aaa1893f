"""Whether a message has every word of a rule's condition, such as "anything about refunds"."""

import re

from counterfoil_text import fold, plain
from counterfoil_text.data_files import data_file
from counterfoil_text.vocabulary import Vocabulary, terms_of

_FILLERS = Vocabulary(data_file(__package__, "filler_words.txt"))
_STEM_LETTERS = 6
_BETWEEN_SUBJECTS = re.compile(r"[,、/]|\bor\b|或者?")
_ONE_WORD = re.compile(r"[a-z]+|\w{2,3}")


def keywords_of(condition: str) -> list[str]:
    return [word for phrase in _FILLERS.unread(condition) for word in fold(phrase).split()]


def alternatives_of(condition: str) -> list[list[str]]:
    """A list such as "refunds or fees" has two sets of keywords. "Lost or damaged bags" has one."""
    parts = [keywords_of(part) for part in _BETWEEN_SUBJECTS.split(condition)]
    is_a_list = all(_ONE_WORD.fullmatch(" ".join(words)) for words in parts)
    return parts if is_a_list else [keywords_of(condition)]


def has_keywords(message: str, keywords: list[str]) -> bool:
    text = fold(plain(message))
    return bool(keywords) and all(_has(text, word) for word in keywords)


def _has(text: str, word: str) -> bool:
    """English words may change their endings. Chinese ones may come apart, as in 开张发票."""
    if word.isascii():
        stem = word.removesuffix("s")
        ending = "" if len(stem) >= _STEM_LETTERS else r"(?:s|es|e?d|ing)?\b"
        return bool(re.search(rf"\b{re.escape(stem[:_STEM_LETTERS])}{ending}", text, re.ASCII))
    return set(word) <= set(text) and any(pair in text for pair in terms_of(word))
