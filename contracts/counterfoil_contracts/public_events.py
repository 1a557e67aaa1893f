"""The events that webhooks and tasks can hear of, and what each of them reveals to whom."""

from functools import reduce
from typing import Any, ClassVar

from counterfoil_contracts.access import role_lacked
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.messages import Event
from counterfoil_contracts.services import ORCHESTRATOR


class PublicEvent(Event):
    """An event that the orchestrator passes on to webhooks and tasks."""

    listeners = (ORCHESTRATOR,)

    public_fields: ClassVar[tuple[str, ...]]
    """All that a webhook is sent: ids and totals, never a name or a text. `actor.id` is a path."""
    role: ClassVar[str | None] = None
    """The role that a task's account needs to hear of it. `revenue:{property}` names a field."""
    account_fields: ClassVar[tuple[str, ...]] = ()
    """The fields with the ids of accounts that hear of it without the role."""

    @classmethod
    def field_paths(cls) -> tuple[str, ...]:
        return cls.public_fields

    def payload(self) -> dict[str, Any]:
        whole = self.model_dump(mode="json")
        public: dict[str, Any] = {}
        for path in self.field_paths():
            *outer, name = path.split(".")
            place = reduce(lambda found, key: found.setdefault(key, {}), outer, public)
            place[name] = value_at(whole, path)
        return public

    def readable_by(self, actor: Actor) -> bool:
        if any(getattr(self, name) == actor.id for name in self.account_fields):
            return True
        return self.role is not None and not role_lacked(actor, self.role, vars(self))

    def starts_tasks(self) -> bool:
        return True

    def run_context(self) -> dict[str, Any]:
        """Keys of `context_json` for the run of a task that it starts, besides `event`.

        A remote agent may be sent them, so they hold only what is public.
        """
        return {}


def value_at(fields: Any, path: str) -> Any:
    """The value at a path such as `error.code`, or None if there is none."""
    for name in path.split("."):
        fields = fields.get(name) if isinstance(fields, dict) else None
    return fields
