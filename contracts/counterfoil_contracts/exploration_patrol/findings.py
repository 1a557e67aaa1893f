"""What went wrong in a target's conversations, with the turns that show it."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.exploration_patrol.seeds import Phrase
from counterfoil_contracts.messages import Command, Event, Model, Query
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_contracts.values import Page, Paging

FindingKind = Literal[
    "repeated_question",
    "loop",
    "dead_end",
    "ignored_correction",
    "contradiction",
    "wrong_answer",
    "leak",
    "wrong_language",
    "raw_error",
    "empty_reply",
]


class Quote(Model):
    session_id: UUID
    turn_no: int
    content: str
    reply: str


class Finding(Model):
    id: UUID
    campaign_id: UUID
    kind: FindingKind
    summary: str
    goal: str
    evidence: tuple[Quote, ...]
    confirmed: bool = Field(description="A replay has shown it again")
    occurrences: int = Field(description="The sessions that showed it")
    replays: int
    regression_case: bool
    dismissed_for: str | None
    first_seen_at: AwareDatetime
    last_seen_at: AwareDatetime


class ListFindings(Query[Page[Finding]]):
    campaign_id: UUID
    dismissed: bool = Field(False, description="List the dismissed ones instead")
    paging: Paging = Paging()


class DismissFinding(Command[Finding]):
    """It is not replayed or reported again, however often it recurs."""

    finding_id: UUID
    reason: Phrase = "dismissed"


class MakeRegressionCase(Command[Finding]):
    """The patrol replays it from time to time, and posts each outcome to the campaign's results."""

    finding_id: UUID


class FindingConfirmed(Event):
    listeners = (ORCHESTRATOR,)

    finding_id: UUID
    campaign_id: UUID
    campaign_name: str
    kind: FindingKind
    summary: str
    tell_account_id: UUID = Field(description="Who created the campaign")


class NotConfirmed(Refusal):
    status, code = 409, "finding_not_confirmed"
