"""The console's pages for campaigns, beats, transcripts and findings."""

from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import campaign_page
from counterfoil_contracts.exploration_patrol.beats import GetBeat, ListBeats, StartBeat
from counterfoil_contracts.exploration_patrol.campaigns import (
    EndCampaign,
    GetCampaign,
    ListCampaigns,
)
from counterfoil_contracts.exploration_patrol.findings import (
    DismissFinding,
    ListFindings,
    MakeRegressionCase,
    RestoreFinding,
)
from counterfoil_contracts.exploration_patrol.sessions import GetSession, ListSessions, ListTurns
from counterfoil_contracts.values import Paging
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted
from download_gateway.console.goal_records import goal_records
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("patrol")


@router.get("")
async def list_campaigns(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    campaigns = await visitor.ask(ListCampaigns(paging=paging))
    return visitor.render("patrol/campaigns.html", campaigns=campaigns)


@router.get("/beats")
async def list_beats(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render("patrol/beats.html", beats=await visitor.ask(ListBeats(paging=paging)))


@router.post("/beats")
async def start_beat(visitor: CurrentVisitor, campaign_id: Posted[UUID | None] = None) -> Response:
    beat = await visitor.ask(StartBeat(campaign_id=campaign_id))
    return visitor.redirect(url("patrol", "beats", beat.id))


@router.get("/beats/{beat_id}")
async def show_beat(beat_id: UUID, visitor: CurrentVisitor, stopped: bool = False) -> Response:
    campaigns = await visitor.ask(ListCampaigns(paging=Paging(limit=200)))
    names = {campaign.id: campaign.name for campaign in campaigns.items}
    beat = await visitor.ask(GetBeat(beat_id=beat_id))
    return visitor.render("patrol/beat.html", beat=beat, names=names, stopped=stopped)


@router.get("/sessions/{session_id}")
async def show_transcript(
    session_id: UUID, paging: WantedPage, visitor: CurrentVisitor
) -> Response:
    return visitor.render(
        "patrol/transcript.html",
        session=await visitor.ask(GetSession(session_id=session_id)),
        turns=await visitor.ask(ListTurns(session_id=session_id, paging=paging)),
    )


@router.get("/{campaign_id}")
async def show_findings(
    campaign_id: UUID, paging: WantedPage, visitor: CurrentVisitor, dismissed: bool = False
) -> Response:
    wanted = ListFindings(campaign_id=campaign_id, dismissed=dismissed, paging=paging)
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    latest = await visitor.ask(ListSessions(campaign_id=campaign_id, paging=Paging(limit=200)))
    return visitor.render(
        "patrol/findings.html",
        campaign=campaign,
        goals=goal_records(campaign.exploration_seeds, latest.items),
        latest=latest,
        findings=await visitor.ask(wanted),
        tab="dismissed" if dismissed else "findings",
    )


@router.get("/{campaign_id}/sessions")
async def list_sessions(campaign_id: UUID, paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render(
        "patrol/sessions.html",
        campaign=await visitor.ask(GetCampaign(campaign_id=campaign_id)),
        sessions=await visitor.ask(ListSessions(campaign_id=campaign_id, paging=paging)),
        tab="sessions",
    )


@router.post("/{campaign_id}/end")
async def end_campaign(campaign_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(EndCampaign(campaign_id=campaign_id))
    return visitor.redirect(campaign_page(campaign_id))


@router.post("/findings/{finding_id}/dismiss")
async def dismiss(finding_id: UUID, visitor: CurrentVisitor) -> Response:
    finding = await visitor.ask(DismissFinding(finding_id=finding_id))
    return visitor.redirect(campaign_page(finding.campaign_id), done="dismissed")


@router.post("/findings/{finding_id}/restore")
async def undo_dismissal(finding_id: UUID, visitor: CurrentVisitor) -> Response:
    finding = await visitor.ask(RestoreFinding(finding_id=finding_id))
    return visitor.redirect(campaign_page(finding.campaign_id), done="saved")


@router.post("/findings/{finding_id}/regression-case")
async def keep_as_case(finding_id: UUID, visitor: CurrentVisitor) -> Response:
    finding = await visitor.ask(MakeRegressionCase(finding_id=finding_id))
    return visitor.redirect(campaign_page(finding.campaign_id), done="saved")
