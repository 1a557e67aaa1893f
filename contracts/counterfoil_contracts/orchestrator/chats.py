"""Messages from chat clients, which send a whole history in place of a conversation's id."""

import hashlib
from typing import Annotated
from uuid import UUID

from pydantic import Field

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Command
from counterfoil_contracts.models import Incidental, Model
from counterfoil_contracts.orchestrator.runs import MessageText
from counterfoil_contracts.values import Localized, Sha256

MAX_EARLIER_TURNS = 100


def digest_of(message: str) -> str:
    return hashlib.sha256(message.strip().encode()).hexdigest()


class EarlierTurn(Model):
    """A message, and the run that the client says answered it."""

    message_sha256: Sha256
    run_id: UUID


class ChatTurn(Model):
    run_id: UUID
    language: Language
    follows: bool = Field(description="Whether it goes on from the earlier turns")
    repeated: bool = Field(description="Whether the run is that of an earlier, equal request")


class StartChatTurn(Localized, Command[ChatTurn]):
    """Starts a run that goes on from the last of `earlier`, if those are the actor's own turns."""

    access = ANY_ACCOUNT

    message: MessageText
    earlier: tuple[EarlierTurn, ...] = Field((), max_length=MAX_EARLIER_TURNS)
    first_try: Annotated[bool, Incidental] = Field(
        False, description="The client has said that this request repeats no other"
    )
