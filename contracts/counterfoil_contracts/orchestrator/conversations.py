"""Conversations: a person's runs in order, and what the skills remember between them."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.actors import ActedBy
from counterfoil_contracts.endpoints import ASSISTANT
from counterfoil_contracts.messages import Command, Event, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json, Result, RunStatus
from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.values import Done, Page, Paging


class ConversationSummary(Model):
    conversation_id: UUID
    title: str
    updated_at: AwareDatetime


class Exchange(Model):
    run_id: UUID
    message: str
    status: RunStatus
    result: Result
    started_at: AwareDatetime
    acted_by: ActedBy = None


class Conversation(ConversationSummary):
    state: Json = Field(description="By scenario, what is remembered, such as the draft")
    exchanges: tuple[Exchange, ...] = Field(description="The latest, oldest first")
    earlier: str | None = Field(description="The `cursor` for the exchanges before these")


class GetConversation(Query[Conversation]):
    endpoint = ASSISTANT.get("/conversations/{conversation_id}")
    access = ANY_ACCOUNT

    conversation_id: UUID | None = Field(None, description="Without it, the latest")
    paging: Paging = Paging()


class ListConversations(Query[Page[ConversationSummary]]):
    endpoint = ASSISTANT.get("/conversations")
    access = ANY_ACCOUNT

    paging: Paging = Paging()


class DeleteConversations(Command[Done]):
    """Deletes the messages and answers. The runs stay, as the record of what was done."""

    endpoint = ASSISTANT.delete("/conversations/{conversation_id}", name="delete_conversation")
    access = ANY_ACCOUNT

    conversation_id: UUID | None = Field(None, description="Without it, all of the actor's")


class MessagesDeleted(Event):
    """A conversation was deleted, so the router must delete its decisions on those messages."""

    event_type = "messages.deleted"
    listeners = (ROUTER,)

    decision_ids: tuple[UUID, ...]
