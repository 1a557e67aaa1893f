"""The word lists of words.toml, as patterns over folded text."""

import re
from collections.abc import Iterable

from counterfoil_text.data_files import toml_file
from counterfoil_text.normalize import either, fold, plain

WORDS: dict[str, dict[str, str]] = toml_file(__package__, "words.toml")
GRAMMAR = {key: re.compile(either(entries)) for key, entries in WORDS["grammar"].items()}


def says(key: str, message: str) -> bool:
    return GRAMMAR[key].search(fold(plain(message))) is not None


def synonyms_of(words: Iterable[str]) -> set[str]:
    given, groups = set(words), (entries.split() for entries in WORDS["synonyms"].values())
    return {word.replace("_", " ") for group in groups if given & set(group) for word in group}
