"""What the check is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import JsonValue

from counterfoil_contracts.i18n import Text


@dataclass(frozen=True)
class Observation:
    """One tool call of a run."""

    tool: str
    description: str
    arguments: JsonValue
    """The model's own words: they show what was acted on, but prove no figure."""
    output: JsonValue
    """As the model saw it. None unless the call succeeded."""
    outcome: Literal["read", "written", "refused"]
    """A call is refused if it failed, was rejected by a person, or expired."""
    wording: str = ""
    """The tool's own wording of its output, if it has one."""


@dataclass(frozen=True)
class Evidence:
    observations: Sequence[Observation]
    message: str
    """The user's. Its numbers may be repeated in a question, but prove no fact."""
    today: date
    earlier: Sequence[Observation] = ()
    """The calls of earlier runs in the conversation."""


@dataclass(frozen=True)
class Objection:
    sentence: str
    reason: Text
