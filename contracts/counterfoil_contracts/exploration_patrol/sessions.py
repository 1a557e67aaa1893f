"""A session: one conversation with a campaign's target, and the tester's report on it."""

from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field, StringConstraints, model_validator

from counterfoil_contracts.access import Access
from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona, Phrase
from counterfoil_contracts.exploration_patrol.targets import TARGET_SECONDS, Utterance
from counterfoil_contracts.exploration_patrol.verdicts import ReasonCode, SessionVerdict
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import PATROL
from counterfoil_contracts.values import Ordinal, Page, Paging

JUDGING_SECONDS = 45
"""How long closing a session waits for a language model's judgement."""

SessionStatus = Literal["running", "closed", "timed_out", "interrupted", "campaign_ended"]
Emotion = Literal["positive", "neutral", "confused", "frustrated"]
Remarks = Annotated[
    tuple[Annotated[str, StringConstraints(max_length=500)], ...], Field(max_length=20)
]


class SeedRef(Model):
    persona_seed: Persona | Phrase = Field(description="A seed persona, or its name")
    goal_seed: Goal | Phrase = Field(description="A seed goal, or its text")
    derived: bool = False
    derived_from: Phrase | None = None
    variant: Phrase | None = None

    @model_validator(mode="after")
    def _require_derivation(self) -> Self:
        if self.derived and not (self.derived_from and self.variant):
            raise ValueError(Text("a derived seed needs `derived_from` and `variant`"))
        return self


class Experience(Model):
    """How the session went, told in the first person by whoever closes it."""

    goal_achieved: bool
    blockers: Remarks = ()
    misled: Remarks = Field((), description="Where a reply sent the user the wrong way")
    emotion: Emotion
    notes: str = Field("", max_length=4000)


class StoredExperience(Experience):
    """The resident patrol's words are translated for the reader. An outside agent's are not."""

    # No request has this type, so a caller's JSON is never read as one of our messages.
    blockers: tuple[Text, ...] = ()
    misled: tuple[Text, ...] = Field((), description="Where a reply sent the user the wrong way")
    notes: Text = Text.verbatim("")


class Opening(Model):
    campaign_id: UUID
    persona: Persona | Phrase
    goal: Goal | Phrase
    seed_ref: SeedRef
    triggered_by: Phrase = "manual"


class Session(Opening):
    id: UUID
    session_no: int
    status: SessionStatus
    verdict: SessionVerdict | None = Field(description="Null while it is running")
    reason_code: ReasonCode | None
    reason: Text | None = Field(description="Why it has this verdict")
    turns_used: int
    experience: StoredExperience | None
    opened_by: UUID
    opened_at: AwareDatetime
    settled_at: AwareDatetime | None
    trace_id: str | None


class Turn(Model):
    """A message and its outcome. `reply` and `error` are both null until the target answers."""

    turn_no: int
    content: str
    reply: str | None = None
    error: Text | None = None


class OpenSession(Opening, Command[Session]):
    endpoint = EXPLORATION.post(
        "/exploration/sessions", status=201, name="open_exploration_session"
    )
    access = Access(role="qa", services=(PATROL,))


class SendMessage(Command[Turn]):
    """Sends a message, which uses one of the session's turns. `AwaitReply` gives the reply."""

    access = Access(role="qa", services=(PATROL,))

    session_id: UUID
    content: Utterance


class AwaitReply(Query[Turn]):
    access = Access(role="qa", services=(PATROL,))
    deadline_seconds = TARGET_SECONDS + 30

    session_id: UUID
    turn_no: Ordinal


class CloseSession(Command[Session]):
    """Gives the session its verdict. `blockers` and `misled` become unconfirmed findings."""

    endpoint = EXPLORATION.post(
        "/exploration/sessions/{session_id}/close", name="close_exploration_session"
    )
    access = Access(role="qa", services=(PATROL,))
    deadline_seconds = JUDGING_SECONDS + 15

    session_id: UUID
    experience: Experience


class GetSession(Query[Session]):
    endpoint = EXPLORATION.get("/exploration/sessions/{session_id}", name="get_exploration_session")
    access = Access(role="qa")

    session_id: UUID


class ListSessions(Query[Page[Session]]):
    endpoint = EXPLORATION.get(
        "/campaigns/{campaign_id}/sessions", name="list_exploration_sessions"
    )
    access = Access(role="qa")

    campaign_id: UUID
    paging: Paging = Paging()


class ListTurns(Query[Page[Turn]]):
    endpoint = EXPLORATION.get(
        "/exploration/sessions/{session_id}/messages", name="list_exploration_turns"
    )
    access = Access(role="qa")

    session_id: UUID
    paging: Paging = Paging()


class SessionEnded(PublicEvent):
    """One of a campaign's conversations has ended."""

    event_type = "exploration_session.ended"
    public_fields = ("session_id", "campaign_id", "status", "verdict", "reason_code", "turns_used")
    role = "qa"

    session_id: UUID
    campaign_id: UUID
    status: SessionStatus
    verdict: SessionVerdict
    reason_code: ReasonCode
    turns_used: int


class UnknownSeed(Refusal):
    status, code = 422, "unknown_seed"


class GoalDiffers(Refusal):
    status, code = 422, "goal_differs"


class BudgetSpent(Refusal):
    status, code = 409, "budget_spent"


class TooSoon(Refusal):
    status, code = 409, "too_soon"


class TurnLimitReached(Refusal):
    status, code = 409, "turn_limit_reached"


class SessionNotRunning(Refusal):
    status, code = 409, "session_not_running"


class AlreadySettled(Refusal):
    status, code = 409, "already_settled"
