"""Finds the type of event that a webhook or a task names."""

from difflib import get_close_matches

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.validation import invalid_field
from orchestrator.state import Orchestrator


def require_event(state: Orchestrator, name: str, *, field: str) -> type[PublicEvent]:
    """Refuses a misspelt type, which would otherwise just never come."""
    if event := state.events.get(name):
        return event
    if close := get_close_matches(name, state.events, n=1):
        cause = Text("there is no event {name}. Did you mean {close}?", name=name, close=close[0])
    else:
        cause = Text("there is no event {name}. GET /api/v1/event-types lists them.", name=name)
    raise invalid_field(field, cause)
