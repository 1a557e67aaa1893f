"""The gettext catalogues: Counterfoil's own, and one from each skill that brings translations.

A message's id is its English wording, so English needs no catalogue.
"""

from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, get_args

from counterfoil_contracts.services import SKILL_ENTRY_POINTS

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

_Key = tuple[str | None, str]


def translate(language: Language, message_id: str, context: str | None) -> str | None:
    return None if language == "en" else _translations(language).get((context, message_id))


def locale_folders() -> list[Path]:
    """A skill's is `locale`, beside its entry point's module. That module is not imported."""
    specs = (find_spec(entry.module) for entry in entry_points(group=SKILL_ENTRY_POINTS))
    modules = [__file__, *(spec.origin for spec in specs if spec and spec.origin)]
    return [Path(module).parent / "locale" for module in modules]


@cache
def _translations(language: Language) -> dict[_Key, str]:
    """Obsolete entries count too, since a ledger may hold a message that the code no longer has.

    Chinese has one plural form. Counterfoil's own entries win over a skill's.
    """
    from babel.messages.pofile import read_po

    translations: dict[_Key, str] = {}
    for folder in reversed(locale_folders()):
        if (path := folder / f"{language}.po").exists():
            with path.open("rb") as file:
                catalogue = read_po(file)
            for entry in (*catalogue.obsolete.values(), *catalogue):
                if entry.string and not entry.fuzzy:
                    translations[entry.context, _first(entry.id)] = _first(entry.string)
    return translations


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]
