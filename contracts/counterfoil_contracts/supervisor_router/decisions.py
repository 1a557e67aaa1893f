"""Routing decisions: which agent gets a message, and why."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.actors import ActedBy
from counterfoil_contracts.endpoints import ROUTING
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.supervisor_router.lobs import CHANGE_SECONDS, Activation, LobName
from counterfoil_contracts.values import Page, Paging

QUERY_CHARACTERS = 1000
"""The router reads and records only this much of a message."""

Outcome = Literal["route", "clarify", "out_of_scope"]
Utterance = Annotated[str, Field(max_length=20_000, pattern=r"\S")]


class Turn(Model):
    role: Literal["user", "assistant", "system", "tool"] = "user"
    text: str
    agent: str | None = Field(None, description="The agent that took this turn, if any did")


class Candidate(Model):
    agent: str
    score: float = Field(description="From 0 to 1")
    margin: float | None = Field(
        None,
        description="How well the message alone fits its card. Below 0, it is out of its scope.",
    )


class Basis(Model):
    """The evidence that a decision rests on."""

    kind: Literal["sop_example", "sop_rule", "correction", "history", "cards", "model"]
    example: str | None = Field(
        None, description="The example or the rule's condition that decided, or the nearest example"
    )
    scene: str | None = None
    line: int | None = Field(None, description="Its line in the SOP")


class RouteChoice(Model):
    outcome: Outcome
    agent: str | None = Field(description="Null unless the outcome is `route`")
    reason: Text = Field(description="In the language of the message")
    candidates: tuple[Candidate, ...] = Field(
        description="The best first. For `clarify`, the close ones only."
    )
    basis: Basis
    degraded: bool = Field(description="The encoder or the language model was unavailable")


class Decision(RouteChoice):
    decision_id: UUID
    lob: str
    version_no: int
    sop_hash: str | None
    agent_url: str | None = Field(description="The chosen agent's A2A address, if it has one")


class RouteMessage(Command[Decision]):
    """Chooses an agent for a message, and records the decision. An unknown LOB is `NotFound`."""

    access = ANY_ACCOUNT
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 60

    lob: LobName
    query: Utterance
    history: tuple[Turn, ...] = Field((), description="The turns before it, the oldest first")


class RecordedDecision(Decision):
    query: str
    history: tuple[Turn, ...]
    account_id: UUID
    acted_by: ActedBy = None
    decided_at: AwareDatetime
    trace_id: str | None


class GetDecision(Query[RecordedDecision]):
    endpoint = ROUTING.get("/decisions/{decision_id}")
    access = ANY_ACCOUNT

    decision_id: UUID


class ListDecisions(Query[Page[RecordedDecision]]):
    endpoint = ROUTING.get("/lobs/{lob}/decisions", internal=("in_message_language",))
    access = Access(role="routing")

    lob: LobName
    outcome: Outcome | None = None
    in_message_language: bool = Field(True, description="If not, the reader words each `reason`")
    paging: Paging = Paging()


class Correction(Model):
    decision_id: UUID
    query: str
    history: tuple[Turn, ...]
    agent: str | None = Field(description="Null for a message that is out of scope")


class CorrectDecision(Command[Activation]):
    """The message becomes an example for `agent`, in a new version of its LOB."""

    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    decision_id: UUID
    agent: str | None


class WithdrawCorrection(Command[Activation]):
    endpoint = ROUTING.delete("/lobs/{lob}/corrections/{decision_id}")
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    lob: LobName
    decision_id: UUID


class ListCorrections(Query[Page[Correction]]):
    endpoint = ROUTING.get("/lobs/{lob}/corrections")
    access = Access(role="routing")

    lob: LobName
    paging: Paging = Paging()
