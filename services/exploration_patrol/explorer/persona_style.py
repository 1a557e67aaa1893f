"""Words the explorer's messages in a persona's style, from personas.toml and lines.toml."""

import re
from collections.abc import Callable

from counterfoil_contracts.exploration_patrol.seeds import Persona
from counterfoil_contracts.i18n import Language
from exploration_patrol.explorer.lexicon import LINES, any_of, data, fold

_STYLES = [(any_of(style["traits"]), style) for style in data("personas").values()]


def _typo(text: str) -> str:
    """Swaps two letters of the first long word that is not a name."""
    return re.sub(r"\b([a-z]{2})([a-z])([a-z])(?=[a-z]+\b(?![@.]\w))", r"\1\3\2", text, count=1)


_HABITS: dict[str, Callable[[str], str]] = {
    "clipped": lambda text: text[:1].lower() + text[1:].rstrip(".!?。！？"),
    "capitals": str.upper,
    "typo": _typo,
}


class PersonaStyle:
    def __init__(self, persona: Persona, language: Language) -> None:
        described = fold(f"{persona.name} {persona.traits}")
        self._styles = [style for traits, style in _STYLES if traits.search(described)]
        self._language = language

    def opening(self, text: str) -> str:
        for style in self._styles:
            if "habit" in style:
                text = _HABITS[style["habit"]](text)
        return self._framed("opening", text)

    def answer(self, value: str) -> str:
        return self._framed("answer", value)

    def line(self, name: str, attempt: int = 0, **values: str) -> str:
        """A stock line. Each further attempt takes the next wording."""
        wordings = LINES[self._language][name]
        return wordings[attempt % len(wordings)].format(**values)

    def _framed(self, part: str, text: str) -> str:
        frames = (style[part][self._language] for style in self._styles if part in style)
        return str(next(frames, "{}")).format(text)
