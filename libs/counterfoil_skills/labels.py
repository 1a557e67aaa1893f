"""The words by which people know a tool and its fields.

Each is a message id too, so a skill's catalogue can translate it.
"""

import re
from collections.abc import Mapping

from counterfoil_contracts.i18n import Text

_SENTENCE_END = re.compile(r"\.(?:\s|$)|。|\n")


def first_sentence(description: str) -> Text:
    """Without its full stop."""
    return Text(_SENTENCE_END.split(description.strip(), maxsplit=1)[0][:200])


def field_label(name: str, schema: Mapping[str, object]) -> Text:
    """The field's `title` in its JSON Schema, if someone chose one, or else its name in words."""
    words, title = name.replace("_", " ").strip(), str(schema.get("title", ""))
    chosen = title not in ("", words.title())  # pydantic makes one up from the name
    return Text(title if chosen else words[:1].upper() + words[1:])
