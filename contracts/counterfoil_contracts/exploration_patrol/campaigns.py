"""Campaigns, the evaluation results that are posted to them, and the patrol's listing."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import Access
from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.exploration_patrol.seeds import Seeds
from counterfoil_contracts.exploration_patrol.targets import Target
from counterfoil_contracts.exploration_patrol.verdicts import VerdictCounts
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Done, Name, Ordinal, Page, Paging

CampaignStatus = Literal["running", "ended"]


class Budget(Model):
    max_sessions: int = Field(20, ge=0, le=100_000)
    min_interval_seconds: float = Field(0, ge=0, le=366 * 86400)
    max_turns: int = Field(12, ge=1, le=100)


class CampaignPlan(Model):
    name: Name
    target: Target
    line: Name = Field("production", description="Only `production` is in the patrol's listing")
    exploration: bool = True
    resident: bool = Field(True, description="Whether the timer's beats visit it")
    may_confirm: bool = Field(False, description="Whether the explorer may say yes")
    one_user: bool = Field(False, description="All sessions are one user's: report no leaks")
    budget: Budget = Budget()
    exploration_seeds: Seeds = Seeds()


class CampaignSummary(Model):
    id: UUID
    name: str
    line: str
    status: CampaignStatus
    budget: Budget
    budget_spent: bool = Field(description="No session can open until the budget is raised")
    sessions_used: int
    verdicts: VerdictCounts = Field(description="Of the sessions that have ended")
    last_session_at: AwareDatetime | None
    owner_id: UUID
    created_at: AwareDatetime


class Campaign(CampaignPlan, CampaignSummary):
    version_no: int = Field(description="1 at first, and one more after each edit")


class CreateCampaign(Command[Campaign]):
    endpoint = EXPLORATION.post("/campaigns", status=201, body="plan")
    access = Access(role="qa")

    plan: CampaignPlan


class EditCampaign(Command[Campaign]):
    """Replaces a running campaign's plan. Its sessions and findings stay.

    Open sessions are interrupted if the target changes, or if `may_confirm` is withdrawn.
    """

    endpoint = EXPLORATION.put("/campaigns/{campaign_id}", body="plan", query=("replaces",))
    access = Access(role="qa")

    campaign_id: UUID
    plan: CampaignPlan
    replaces: Ordinal | None = Field(
        None, description="Refuse unless the campaign is at this version_no"
    )


class GetCampaign(Query[Campaign]):
    endpoint = EXPLORATION.get("/campaigns/{campaign_id}")
    access = Access(role="qa")

    campaign_id: UUID


class ListCampaigns(Query[Page[CampaignSummary]]):
    endpoint = EXPLORATION.get("/campaigns")
    access = Access(role="qa")

    status: CampaignStatus | None = None
    paging: Paging = Paging()


class EndCampaign(Command[Campaign]):
    """Ends a campaign and its open sessions."""

    endpoint = EXPLORATION.post("/campaigns/{campaign_id}/end")
    access = Access(role="qa")

    campaign_id: UUID


class Result(Model):
    capability: Name
    passed: bool


class PostResults(Command[Done]):
    endpoint = EXPLORATION.post("/campaigns/{campaign_id}/results")
    access = Access(role="qa")

    campaign_id: UUID
    results: tuple[Result, ...] = Field(min_length=1)


class NewResult(Model):
    capability: str
    passed: int
    total: int
    pass_rate: float
    previous_pass_rate: float | None = Field(description="The rate that this caller saw last")


class BudgetLeft(Model):
    remaining_sessions: int
    seconds_since_last_session: float | None
    min_interval_seconds: float
    max_turns: int


class Listed(Model):
    campaign_id: UUID
    name: str
    new_results: tuple[NewResult, ...] | None
    budget: BudgetLeft


class Listing(Model):
    campaigns: tuple[Listed, ...]
    next: str | None = None


class Look(Command[Listing]):
    """Lists the campaigns to patrol, and marks their results as seen by the caller."""

    access = Access(role="qa")

    paging: Paging = Paging(limit=200)


class CampaignCreated(PublicEvent):
    """A campaign was created."""

    event_type = "campaign.created"
    public_fields = ("campaign_id", "owner_id")
    role = "qa"

    campaign_id: UUID
    owner_id: UUID


class CampaignEdited(PublicEvent):
    """A campaign's plan has changed."""

    event_type = "campaign.edited"
    public_fields = ("campaign_id", "version_no")
    role = "qa"

    campaign_id: UUID
    version_no: int


class CampaignEnded(PublicEvent):
    """A campaign has ended."""

    event_type = "campaign.ended"
    public_fields = ("campaign_id", "owner_id", "sessions_used")
    role = "qa"

    campaign_id: UUID
    owner_id: UUID
    sessions_used: int


class ResultsPosted(PublicEvent):
    """A batch of results is stored: a caller's, or the outcome of a regression case."""

    event_type = "campaign.results_posted"
    public_fields = ("campaign_id", "batch_no", "passed", "total")
    role = "qa"

    campaign_id: UUID
    batch_no: int
    passed: int
    total: int


class CampaignNotRunning(Refusal):
    status, code = 409, "campaign_not_running"


class CampaignChanged(Refusal):
    status, code = 409, "campaign_changed"
