"""Finds the words of a message that its answer does not take into account.

They may narrow the question ("for suites", "北京店"), so an answer that ignores them says so.
"""

import re
from collections.abc import Iterable

from counterfoil_text.data_files import toml_file
from counterfoil_text.periods import normalised

_VOCABULARY = toml_file("skills.hotel", "vocabulary.toml")
_PHRASES = re.compile("|".join(_VOCABULARY["phrases"]), re.ASCII)
_ENGLISH = frozenset(_VOCABULARY["en"].split())
_CHINESE = re.compile("|".join(sorted(_VOCABULARY["zh"].split(), key=len, reverse=True)))
_SMALL_WORDS = frozenset("".join(_VOCABULARY["zh_characters"].split()))
_PARTICLES: str = _VOCABULARY["zh_particles"]
_TOKEN = re.compile(r"[a-z\d]+(?:[&.'][a-z\d]+)*|[\u3400-\u9fff]+")
_MAX_WORDS = 6


def unread_words(
    text: str, names: Iterable[str], cues: Iterable[re.Pattern[str]] = ()
) -> list[str]:
    """`text` is the message without its dates. The answer has applied `names` and `cues`."""
    for name in sorted(map(normalised, names), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text, flags=re.ASCII)
    for pattern in (_PHRASES, *cues, _CHINESE):
        text = pattern.sub(" ", text)
    unread = (token for token in _TOKEN.findall(text) if not _is_harmless(token))
    return [*dict.fromkeys(token.strip(_PARTICLES)[:40] for token in unread)][:_MAX_WORDS]


def _is_harmless(token: str) -> bool:
    if not token.isascii():
        return _SMALL_WORDS.issuperset(token)
    word = token.partition("'")[0]
    return word in _ENGLISH or word.removesuffix("s") in _ENGLISH
