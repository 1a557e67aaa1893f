"""The gettext catalogues: Counterfoil's own, and one from each skill that brings translations.

A message's id is its English wording, so English needs no catalogue.
"""

from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, get_args

from counterfoil_contracts.services import skill_entry_points

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

_Key = tuple[str | None, str]


def translate(language: Language, message_id: str, context: str | None) -> str | None:
    return None if language == "en" else _translations(language).get((context, message_id))


def read_translations(module: str, language: Language) -> dict[_Key, str]:
    """From the folder `locale` beside a module, which is not imported.

    Obsolete entries count too, since a ledger may hold a message that the code no longer has.
    Chinese has one plural form.
    """
    from babel.messages.pofile import PoFileError, read_po

    spec = find_spec(module)
    path = Path(spec.origin).parent / f"locale/{language}.po" if spec and spec.origin else None
    if not (path and path.exists()):
        return {}
    try:
        with path.open("rb") as file:
            catalogue = read_po(file, abort_invalid=True)
    except (PoFileError, UnicodeError) as error:
        raise ValueError(f"{path.name} can't be read: {error}") from None
    return {
        (entry.context, _first(entry.id)): _first(entry.string)
        for entry in (*catalogue.obsolete.values(), *catalogue)
        if entry.string and not entry.fuzzy
    }


def add_translations(module: str, language: Language) -> None:
    """For the tests of a skill that is not installed, and so has no entry point."""
    for key, translation in read_translations(module, language).items():
        _translations(language).setdefault(key, translation)


@cache
def _translations(language: Language) -> dict[_Key, str]:
    """Counterfoil's own entries win, and then those of the skills that it ships."""
    translations: dict[_Key, str] = {}
    for entry in reversed(skill_entry_points()):
        with suppress(Exception, SystemExit):  # the orchestrator reports a skill that is broken
            translations |= read_translations(entry.module, language)
    return translations | read_translations(__name__, language)


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]
