"""The types of event that a form offers."""

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.webhooks import EventType
from download_gateway.console.terms import TERMS


def event_choices(types: tuple[EventType, ...]) -> dict[str, Text]:
    """By type, its label. A skill's event has its own description for one."""
    return {each.type: _label(each) for each in types}


def _label(event: EventType) -> Text:
    own_words = event.description.partition("\n")[0] or event.type
    return TERMS["event"].get(event.type) or Text.verbatim(own_words)
