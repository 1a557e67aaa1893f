"""Chinese and English are equals: an answer comes in the language of the question."""

import re

from counterfoil_contracts.i18n import Language

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"\b[A-Za-z][a-z]+\b", re.ASCII)  # codes such as ARR belong to both languages


def language_of(text: str, otherwise: Language = "en") -> Language:
    """The language of most of the words, so that a name in the other script changes nothing."""
    chinese_words, english_words = len(_HAN.findall(text)) / 1.5, len(_WORD.findall(text))
    if chinese_words == english_words == 0:
        return otherwise
    return "zh" if chinese_words >= english_words else "en"
