"""The part of a message and its history that the router reads and records."""

from collections.abc import Sequence
from typing import Self

from counterfoil_contracts.models import Model
from counterfoil_contracts.supervisor_router.decisions import QUERY_CHARACTERS, Turn

TURN_CHARACTERS = 300
_TURNS = 6


class RoutingRequest(Model):
    query: str
    history: tuple[Turn, ...] = ()

    @classmethod
    def of(cls, query: str, history: Sequence[Turn] = ()) -> Self:
        spoken = [turn for turn in history if turn.role in ("user", "assistant")][-_TURNS:]
        turns = (Turn(role=t.role, text=t.text[:TURN_CHARACTERS], agent=t.agent) for t in spoken)
        return cls(query=query.strip()[:QUERY_CHARACTERS], history=tuple(turns))

    def previous_agent(self) -> str | None:
        return next((turn.agent for turn in reversed(self.history) if turn.agent), None)

    def last_said(self, role: str = "user") -> str | None:
        return next((turn.text for turn in reversed(self.history) if turn.role == role), None)
