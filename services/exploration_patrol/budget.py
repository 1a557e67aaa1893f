"""The rules that decide whether a campaign may open another session."""

from datetime import datetime

from counterfoil_contracts.exploration_patrol.campaigns import (
    Budget,
    BudgetLeft,
    CampaignNotRunning,
    CampaignSummary,
)
from counterfoil_contracts.exploration_patrol.sessions import BudgetSpent, TooSoon
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field


def remaining(campaign: CampaignSummary, now: datetime) -> BudgetLeft:
    last = campaign.last_session_at
    return BudgetLeft(
        remaining_sessions=campaign.budget.max_sessions - campaign.sessions_used,
        seconds_since_last_session=max((now - last).total_seconds(), 0) if last else None,
        min_interval_seconds=campaign.budget.min_interval_seconds,
        max_turns=campaign.budget.max_turns,
    )


def require_running(campaign: CampaignSummary) -> None:
    if campaign.status != "running":
        raise CampaignNotRunning(Text("The campaign has ended. Create a new one to go on."))


def require_covers(budget: Budget, sessions_used: int) -> None:
    if budget.max_sessions < sessions_used:
        raise invalid_field(
            "max_sessions",
            Text(
                "The budget can't be less than the {count} sessions that are used already.",
                count=sessions_used,
            ),
        )


def require_session_available(campaign: CampaignSummary, now: datetime) -> None:
    require_running(campaign)
    budget = remaining(campaign, now)
    if campaign.budget_spent:
        raise BudgetSpent(
            Text(
                "All {count} sessions of the budget are spent.", count=campaign.budget.max_sessions
            )
        )
    since = budget.seconds_since_last_session
    if since is not None and (wait := budget.min_interval_seconds - since) > 0:
        raise TooSoon(
            Text(
                "The next session may open in {seconds} seconds. Leave it to a later beat.",
                seconds=round(wait),
            ),
            retry_after_seconds=wait,
        )
