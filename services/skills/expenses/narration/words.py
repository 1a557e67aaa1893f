"""The word lists of expense sentences, as patterns over folded text."""

import re
from typing import Any

from counterfoil_text.data_files import toml_file
from counterfoil_text.normalize import either, plain

WORDS: dict[str, dict[str, Any]] = toml_file(__package__, "words.toml")


def words(section: str, key: str) -> str:
    return either(WORDS[section][key])


def tidy(message: str) -> str:
    """Like `plain`, but a comma before a count ends the number: 午饭35,200个人 holds two."""
    return plain(re.sub(rf"(?<=\d)[,，](?=\d+ ?{words('money', 'measure')})", ", ", message))
