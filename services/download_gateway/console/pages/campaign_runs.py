"""Spends a campaign's budget now. The page asks for one beat after another while it is open."""

from datetime import timedelta
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import campaign_page
from counterfoil_contracts.exploration_patrol.beats import BeatReport, GetBeat, StartBeat
from counterfoil_contracts.exploration_patrol.campaigns import Campaign, GetCampaign
from counterfoil_contracts.exploration_patrol.sessions import ListSessions, TooSoon
from counterfoil_contracts.values import Paging
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.rendering import in_place
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor, Visitor

router = section_router("patrol")

_POLL_SECONDS = 2
_LATEST = Paging(limit=10)


class _Step(FormModel):
    beat_id: UUID | None = None
    """The beat to wait for. Without one, the next is started."""


@router.post("/{campaign_id}/run")
async def begin_run(campaign_id: UUID, visitor: CurrentVisitor) -> Response:
    """The page has no address of its own, so that no link or reload can spend the budget."""
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    return in_place(await _show_progress("patrol/run.html", campaign, None, visitor))


@router.post("/{campaign_id}/run/step")
async def continue_run(campaign_id: UUID, step: Posted[_Step], visitor: CurrentVisitor) -> Response:
    beat_id = step.beat_id
    beat = await visitor.ask(GetBeat(beat_id=beat_id, wait=_POLL_SECONDS)) if beat_id else None
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    if beat is None:
        if not _seconds_until_due(campaign, visitor):
            beat_id = (await visitor.ask(StartBeat(campaign_id=campaign_id))).id
    elif beat.verdict != "running":
        if campaign.budget_spent or campaign.status == "ended":
            return visitor.redirect(campaign_page(campaign_id))
        if not _may_go_on(beat):
            return visitor.redirect(url("patrol", "beats", beat.id), stopped="true")
        beat_id = None
    return await _show_progress("patrol/run_progress.html", campaign, beat_id, visitor)


def _may_go_on(beat: BeatReport) -> bool:
    """A target that is down would use up the budget, and show nothing."""
    return bool(beat.sessions_completed) or any(r.code == TooSoon.code for r in beat.refusals)


def _seconds_until_due(campaign: Campaign, visitor: Visitor) -> float:
    if campaign.last_session_at is None:
        return 0
    due = campaign.last_session_at + timedelta(seconds=campaign.budget.min_interval_seconds)
    return max((due - visitor.gateway.runtime.clock()).total_seconds(), 0)


async def _show_progress(
    template: str, campaign: Campaign, beat_id: UUID | None, visitor: Visitor
) -> Response:
    return visitor.render(
        template,
        campaign=campaign,
        beat_id=beat_id,
        pause=0 if beat_id else _seconds_until_due(campaign, visitor),
        sessions=await visitor.ask(ListSessions(campaign_id=campaign.id, paging=_LATEST)),
    )
