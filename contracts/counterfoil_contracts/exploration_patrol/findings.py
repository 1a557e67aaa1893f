"""What went wrong in a target's conversations, with the turns that show it."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import Access
from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.exploration_patrol.seeds import Phrase
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Page, Paging

DetectedKind = Literal[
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
    "swallowed_sentence",
    "swapped_values",
    "wrong_outcome",
]
"""What the resident patrol finds, and can confirm by a replay."""
ReportedKind = Literal["blocker", "misled"]
"""What an outside agent reports in its own words. No replay can confirm it."""
FindingKind = Literal[DetectedKind, ReportedKind]
CaseState = Literal["failing", "passing", "not_replayed"]


class Quote(Model):
    session_id: UUID
    turn_no: int
    content: str
    reply: str


class Finding(Model):
    id: UUID
    campaign_id: UUID
    kind: FindingKind
    summary: Text
    goal: str
    evidence: tuple[Quote, ...]
    confirmed: bool = Field(description="A replay has shown it again")
    occurrences: int = Field(description="How many sessions showed it")
    replays: int
    regression_case: bool
    case_state: CaseState | None = Field(description="Null unless it is a regression case")
    case_checked_at: AwareDatetime | None = Field(
        description="When a session last showed that state"
    )
    dismissed_for: str | None
    first_seen_at: AwareDatetime
    last_seen_at: AwareDatetime


class ListFindings(Query[Page[Finding]]):
    endpoint = EXPLORATION.get("/campaigns/{campaign_id}/findings")
    access = Access(role="qa")

    campaign_id: UUID
    dismissed: bool = Field(False, description="List the dismissed ones instead")
    paging: Paging = Paging()


class DismissFinding(Command[Finding]):
    """A dismissed finding is not replayed or reported again, however often it recurs."""

    endpoint = EXPLORATION.post("/findings/{finding_id}/dismiss", optional_body=True)
    access = Access(role="qa")

    finding_id: UUID
    reason: Phrase = "dismissed"


class RestoreFinding(Command[Finding]):
    """Undoes a dismissal. A regression case is replayed again."""

    endpoint = EXPLORATION.post("/findings/{finding_id}/restore")
    access = Access(role="qa")

    finding_id: UUID


class MakeRegressionCase(Command[Finding]):
    """The patrol then replays the finding regularly, and posts each outcome as a result."""

    endpoint = EXPLORATION.post("/findings/{finding_id}/regression-case")
    access = Access(role="qa")

    finding_id: UUID


class FindingRecorded(PublicEvent):
    """A session has shown a fault for the first time in its campaign."""

    event_type = "finding.recorded"
    public_fields = ("finding_id", "campaign_id", "session_id")
    role = "qa"

    finding_id: UUID
    campaign_id: UUID
    session_id: UUID


class FindingConfirmed(PublicEvent):
    """A replay has shown the fault again, and nobody has dismissed the finding."""

    event_type = "finding.confirmed"
    public_fields = ("finding_id", "campaign_id", "kind")
    role = "qa"

    finding_id: UUID
    campaign_id: UUID
    campaign_name: str
    kind: DetectedKind
    summary: Text
    tell_account_id: UUID = Field(description="Who created the campaign")


class FindingDismissed(PublicEvent):
    """Someone has dismissed a finding."""

    event_type = "finding.dismissed"
    public_fields = ("finding_id", "campaign_id")
    role = "qa"

    finding_id: UUID
    campaign_id: UUID


class FindingRestored(PublicEvent):
    """Someone has undone a finding's dismissal."""

    event_type = "finding.restored"
    public_fields = ("finding_id", "campaign_id")
    role = "qa"

    finding_id: UUID
    campaign_id: UUID


class RegressionCaseCreated(PublicEvent):
    """A finding was made a regression case."""

    event_type = "regression_case.created"
    public_fields = ("finding_id", "campaign_id")
    role = "qa"

    finding_id: UUID
    campaign_id: UUID


class NotConfirmed(Refusal):
    status, code = 409, "finding_not_confirmed"
