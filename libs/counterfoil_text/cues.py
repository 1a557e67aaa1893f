"""Cues: words that suggest what a message asks for, kept in TOML as regular expressions."""

import re

from counterfoil_text.data_files import toml_file
from counterfoil_text.normalize import plain


class Cues:
    """The cues in a package's `cues.toml`. `en` patterns match whole words, and `zh` anywhere."""

    def __init__(self, package: str) -> None:
        self.patterns = {
            key: re.compile(
                "|".join([*(rf"\b(?:{p})\b" for p in cue.get("en", ())), *cue.get("zh", ())]),
                re.IGNORECASE | re.ASCII,
            )
            for key, cue in toml_file(package, "cues.toml").items()
        }

    def __call__(self, key: str, text: str) -> bool:
        return self.patterns[key].search(plain(text)) is not None


common = Cues("counterfoil_text")


def asks_for_file(message: str) -> bool:
    if common("about_a_file", message):
        return common("makes", message) and common("document", message)
    return common("document", message) or common("as_a_file", message)


def agrees(message: str) -> bool:
    return len(message) < 40 and common("agrees", message)
