from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from counterfoil_contracts.exploration_patrol.sessions import Turn


@dataclass(frozen=True)
class Letter:
    """A message on its way to a target, with all that a target may want beside it."""

    id: UUID
    session_id: UUID
    content: str
    history: Sequence[Turn] = ()
    conversation_id: str | None = None
    """If the target has issued one."""

    def as_chat(self) -> list[dict[str, str]]:
        chat = []
        for turn in self.history:
            chat.append({"role": "user", "content": turn.content})
            chat.append({"role": "assistant", "content": turn.reply or ""})
        return [*chat, {"role": "user", "content": self.content}]


@dataclass(frozen=True)
class Answer:
    text: str
    conversation_id: str | None = None
