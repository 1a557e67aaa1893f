"""A message to a target, and its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from counterfoil_contracts.exploration_patrol.sessions import Turn


@dataclass(frozen=True)
class TargetMessage:
    """A message to a target, with the conversation so far."""

    id: UUID
    session_id: UUID
    content: str
    history: Sequence[Turn] = ()
    conversation_id: str | None = None
    """Set if the target issues its own conversation ids."""

    def as_chat(self) -> list[dict[str, str]]:
        chat = []
        for turn in self.history:
            chat.append({"role": "user", "content": turn.content})
            chat.append({"role": "assistant", "content": turn.reply or ""})
        return [*chat, {"role": "user", "content": self.content}]


@dataclass(frozen=True)
class TargetReply:
    text: str
    conversation_id: str | None = None
