"""Cues: words that suggest what a message asks for, kept in TOML as regular expressions."""

import re

from counterfoil_text.data_files import toml_file
from counterfoil_text.normalize import fold, plain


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

_SHORT_CHARACTERS = 40
_YES, _BESIDE_YES = (common.patterns[key].pattern for key in ("yes", "beside_yes"))
_ONLY_AGREES = re.compile(
    rf"(?:{_BESIDE_YES})*+(?:{_YES})(?>{_YES}|{_BESIDE_YES})*", re.IGNORECASE | re.ASCII
)


def asks_for_file(message: str) -> bool:
    if common("about_a_file", message):
        return common("makes", message) and common("document", message)
    return common("document", message) or common("as_a_file", message)


def agrees(message: str) -> bool:
    return len(message) < _SHORT_CHARACTERS and common("agrees", message)


def only_agrees(message: str) -> bool:
    """Whether it says yes and nothing else. "OK, approve EXP-2026-00002" is a request."""
    return len(message) < _SHORT_CHARACTERS and bool(_ONLY_AGREES.fullmatch(fold(plain(message))))
