"""Messages for people. Each travels as a `Text`, and is worded in its reader's language."""

from counterfoil_contracts.i18n.catalogue import LANGUAGES, Language
from counterfoil_contracts.i18n.text import Text, render_all

__all__ = ["LANGUAGES", "Language", "Text", "render_all"]
