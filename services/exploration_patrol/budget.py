"""When a campaign may have another session."""

from datetime import datetime

from counterfoil_contracts.exploration_patrol.campaigns import (
    BudgetLeft,
    CampaignNotRunning,
    CampaignSummary,
)
from counterfoil_contracts.exploration_patrol.sessions import BudgetSpent, TooSoon


def left(campaign: CampaignSummary, now: datetime) -> BudgetLeft:
    last = campaign.last_session_at
    return BudgetLeft(
        remaining_sessions=campaign.budget.max_sessions - campaign.sessions_used,
        seconds_since_last_session=max((now - last).total_seconds(), 0) if last else None,
        min_interval_seconds=campaign.budget.min_interval_seconds,
        max_turns=campaign.budget.max_turns,
    )


def require_running(campaign: CampaignSummary) -> None:
    if campaign.status != "running":
        raise CampaignNotRunning("The campaign has ended. Create a new one to go on.")


def require_room(campaign: CampaignSummary, now: datetime) -> None:
    require_running(campaign)
    budget = left(campaign, now)
    if budget.remaining_sessions <= 0:
        raise BudgetSpent(f"All {campaign.budget.max_sessions} sessions of the budget are spent.")
    since = budget.seconds_since_last_session
    if since is not None and (wait := budget.min_interval_seconds - since) > 0:
        raise TooSoon(
            f"The next session may open in {wait:.0f} seconds. Leave it to a later beat.",
            retry_after_seconds=wait,
        )
