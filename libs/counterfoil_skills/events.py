"""The events that a skill declares, and the list of all that webhooks and tasks can name."""

from collections.abc import Collection, Iterable
from typing import ClassVar

from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Event
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import InternalError
from counterfoil_contracts.services import ORCHESTRATOR


class SkillEvent(PublicEvent):
    """The base of a skill's event, which needs an `event_type` and a place in `Skill.events`.

    Webhooks are sent each of its fields, unless it lists its `public_fields`.
    """

    owner = ORCHESTRATOR
    role: ClassVar[str | None] = "admin"

    @classmethod
    def bus_name(cls) -> str:
        """Two skills may give their classes one name, but not their types."""
        return cls.event_type.replace(".", "-")

    @classmethod
    def field_paths(cls) -> tuple[str, ...]:
        return getattr(cls, "public_fields", tuple(cls.model_fields))


def public_events(declared: Iterable[type[SkillEvent]]) -> dict[str, type[PublicEvent]]:
    """Counterfoil's own events and these, by type."""
    own = (event for event in catalogue() if issubclass(event, PublicEvent))
    return dict(sorted((event.event_type, event) for event in (*own, *declared)))


def require_declared(event: Event, declared: Collection[type[Event]]) -> None:
    """No webhook or task could name an undeclared event, so it would be lost unnoticed."""
    if isinstance(event, SkillEvent) and type(event) not in declared:
        name = type(event).__name__
        raise InternalError(Text("The skill's `events` must list {event}.", event=name))
