"""Which language a message is in."""

import re

from counterfoil_contracts.i18n import Language
from counterfoil_text.normalize import HAN, WORDS

# Codes such as ARR, addresses such as booking.com, and "vs" belong to both languages.
_WORD = re.compile(r"(?<![\w.])(?![Vv]s\b)[A-Za-z][a-z]+\b(?!\.[a-z])", re.ASCII)
_ENGLISH = frozenset(WORDS["function_words"]["en"].split())
_CHINESE = re.compile(f"[{WORDS['function_words']['zh']}]")
_CHARACTERS_IN_A_WORD = 1.5


def language_of(text: str, otherwise: Language = "en") -> Language:
    """The language of the sentence, whatever script its names are in: "Booking呢" is Chinese.

    A text with no words, or only names in Latin letters, is in the language `otherwise`.
    """
    words = _WORD.findall(text)
    if _may_be_names(words):
        words = []
    english = len(words) + 2 * sum(word.lower() in _ENGLISH for word in words)
    chinese = len(re.findall(HAN, text)) / _CHARACTERS_IN_A_WORD + 2 * len(_CHINESE.findall(text))
    if chinese == english == 0:
        return otherwise
    return "zh" if chinese >= english else "en"


def _may_be_names(words: list[str]) -> bool:
    """Such as "Hilton Garden Inn", or "Tour groups", whose second word has no capital."""
    if any(word.lower() in _ENGLISH for word in words):
        return False
    return not any(word.islower() for word in (words[:1] if len(words) == 2 else words))
