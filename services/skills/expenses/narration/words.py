"""The word lists, and the one form of text that they are matched against."""

import re
import unicodedata
from typing import Any

from counterfoil_text.data_files import toml_file

WORDS: dict[str, dict[str, Any]] = toml_file(__package__, "words.toml")
HAN = r"[\u4e00-\u9fff]"
BLANK = "\x1f"
"""Stands for text that a rule has taken. Like a space, it ends a word."""

_FOLDED = str.maketrans(
    WORDS["simplified"]["from"] + "ABCDEFGHIJKLMNOPQRSTUVWXYZ’、–—",
    WORDS["simplified"]["to"] + "abcdefghijklmnopqrstuvwxyz';--",
)


def plain(text: str) -> str:
    """Half-width, with single spaces and nothing invisible."""
    text = unicodedata.normalize("NFKC", text)
    visible = "".join(c for c in text if c.isspace() or unicodedata.category(c)[0] != "C")
    return re.sub(r"[^\S\n]+", " ", visible).strip()


def spelled_out(text: str) -> str:
    """Before `plain`. 午饭35，2个人 holds two numbers, and 1，200 元 one."""
    counted = rf"[,，](?=\d+ ?{words('money', 'measure')})"
    text = re.sub(rf"(?<=\d)(?:，(?=\d\d?(?!\d)|\d{{4}})|{counted})", ", ", text)
    return text.replace("廿", "二十").replace("卅", "三十")


def fold(plain_text: str) -> str:
    """Each character keeps its place, so a span of the result is a span of `plain_text`."""
    return plain_text.translate(_FOLDED)


def either(entries: str) -> str:
    """A pattern for any of a list's entries, the longest first."""
    ordered = sorted(entries.split(), key=len, reverse=True)
    inside_a_word = "(?!(?<=[a-z])[a-z])"
    return f"(?:{inside_a_word}(?:{'|'.join(ordered).replace('_', ' ')}){inside_a_word})"


def words(section: str, key: str) -> str:
    return either(WORDS[section][key])


def blank(text: str, start: int, end: int) -> str:
    return text[:start] + BLANK * (end - start) + text[end:]
