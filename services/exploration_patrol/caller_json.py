"""Keeps a caller's free-form JSON, such as a goal's facts, from being read as a `Text`."""

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.text import MARKER
from counterfoil_contracts.messages import Model
from counterfoil_contracts.refusals import InvalidRequest


def refuse_text_marker(request: Model) -> None:
    """The gateway would replace an object with that key by a string, in every later response."""
    if _has_marker(request.model_dump()):
        raise InvalidRequest(Text("The key `{key}` is reserved. Use another name.", key=MARKER))


def _has_marker(value: object) -> bool:
    if isinstance(value, dict):
        return MARKER in value or any(map(_has_marker, value.values()))
    return isinstance(value, list | tuple) and any(map(_has_marker, value))
