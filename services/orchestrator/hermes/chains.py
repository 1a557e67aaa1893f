"""Keeps tasks from starting each other for ever.

Every command, event and piece of leased work inherits the party of whatever caused it, in all the
services. So a run that an event starts works for a party that lists the tasks which led to it.
"""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

MAX_LENGTH = 4
_PREFIX = "tasks:"


@dataclass(frozen=True)
class TaskChain:
    """The tasks whose runs led to an event, the first cause first."""

    task_ids: tuple[UUID, ...] = ()

    @classmethod
    def of_party(cls, party: str) -> Self:
        if not party.startswith(_PREFIX):
            return cls()
        return cls(tuple(map(UUID, party.removeprefix(_PREFIX).split(","))))

    def admits(self, task_id: UUID) -> bool:
        return task_id not in self.task_ids and len(self.task_ids) < MAX_LENGTH

    def party_with(self, task_id: UUID) -> str:
        return _PREFIX + ",".join(map(str, (*self.task_ids, task_id)))
