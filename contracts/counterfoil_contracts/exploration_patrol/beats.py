"""A beat: one round of the resident patrol, and its report."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import Access
from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.exploration_patrol.campaigns import NewResult
from counterfoil_contracts.exploration_patrol.findings import FindingKind
from counterfoil_contracts.exploration_patrol.verdicts import ReasonCode, SessionVerdict
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.values import Page, Paging, Wait

Verdict = Literal["running", "idle", "passed", "failed", "unverified", "inconclusive"]


class Refused(Model):
    """A refusal that the resident patrol got during a visit."""

    campaign_id: UUID
    code: str
    detail: Text


class Sighted(Model):
    """A finding that one of the beat's sessions showed."""

    finding_id: UUID
    campaign_id: UUID
    kind: FindingKind
    summary: Text
    confirmed: bool


class Visit(Model):
    """What a beat did in one campaign."""

    campaign_id: UUID
    due: bool = Field(True, description="The budget and the interval allowed a session")
    new_results: tuple[NewResult, ...] | None = None
    session_id: UUID | None = None
    triggered_by: str | None = None
    completed: bool = Field(False, description="The target answered, and the session was closed")
    goal_achieved: bool = False
    verdict: SessionVerdict | None = Field(None, description="Its session's")
    reason_code: ReasonCode | None = None
    reason: Text | None = None
    notes: Text = Text.verbatim("")
    refusals: tuple[Refused, ...] = ()
    problems: tuple[Sighted, ...] = ()
    degraded: bool = Field(
        False, description="The language model gave no usable opening or judgement"
    )
    model_tokens: int = 0


class Beat(Model):
    id: UUID
    started_at: AwareDatetime


class BeatSummary(Beat):
    verdict: Verdict
    campaigns_seen: int
    sessions_opened: int
    sessions_completed: int
    goals_reached: int
    findings: int = Field(description="How many findings its sessions showed, new or known")


class BeatReport(BeatSummary):
    refusals: tuple[Refused, ...]
    problems: tuple[Sighted, ...] = Field(description="Up to 50, the confirmed first")
    visits: tuple[Visit, ...] = Field(description="Up to 50, those with a session first")


class StartBeat(Command[Beat]):
    access = Access(role="qa")

    campaign_id: UUID | None = Field(None, description="Visit only this one, whatever its line")


class GetBeat(Query[BeatReport]):
    endpoint = EXPLORATION.get("/exploration/beats/{beat_id}")
    access = Access(role="qa")

    beat_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.wait + self.deadline_seconds


class ListBeats(Query[Page[BeatSummary]]):
    endpoint = EXPLORATION.get("/exploration/beats")
    access = Access(role="qa")

    paging: Paging = Paging()


class BeatCompleted(PublicEvent):
    """Each of the beat's visits has an outcome."""

    event_type = "beat.completed"
    public_fields = (
        "beat_id",
        "verdict",
        "campaigns_seen",
        "sessions_opened",
        "sessions_completed",
        "goals_reached",
        "findings",
    )
    role = "qa"

    beat_id: UUID
    verdict: Verdict
    campaigns_seen: int
    sessions_opened: int
    sessions_completed: int
    goals_reached: int
    findings: int
