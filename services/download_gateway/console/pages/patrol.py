"""The console's pages for campaigns, beats, transcripts and findings."""

from typing import Literal
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import campaign_page
from counterfoil_contracts.exploration_patrol.beats import GetBeat, ListBeats, StartBeat
from counterfoil_contracts.exploration_patrol.campaigns import (
    CampaignPlan,
    CreateCampaign,
    EndCampaign,
    GetCampaign,
    ListCampaigns,
)
from counterfoil_contracts.exploration_patrol.findings import (
    DismissFinding,
    ListFindings,
    MakeRegressionCase,
)
from counterfoil_contracts.exploration_patrol.sessions import GetSession, ListSessions, ListTurns
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Paging
from download_gateway import parties
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted, lines_of, map_errors, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("patrol")


class _CampaignForm(FormModel):
    name: str
    kind: Literal["http", "openai", "a2a", "self"]
    address: str
    """The target's URL or, for `self`, the name of an account for testing."""
    model: str | None = None
    goals: str
    max_sessions: int
    may_confirm: bool = False


@router.get("")
async def list_campaigns(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    campaigns = await visitor.ask(ListCampaigns(paging=paging))
    return visitor.render("patrol/campaigns.html", campaigns=campaigns)


@router.post("")
async def create_campaign(form: Posted[_CampaignForm], visitor: CurrentVisitor) -> Response:
    map_errors(visitor.request, {"url": "address"})
    target: dict[str, object] = {"kind": form.kind, "url": form.address, "model": form.model}
    if form.kind == "self":
        map_refusal(visitor.request, NotFound, "address")
        account = await parties.enabled(visitor.gateway.runtime.ledger, form.address)
        target["account_id"] = account.id
    given = {
        "target": target,
        "budget": {"max_sessions": form.max_sessions},
        "exploration_seeds": {"goals": lines_of(form.goals)},
    }
    campaign = await visitor.ask(
        CreateCampaign(plan=CampaignPlan.model_validate(dict(form) | given))
    )
    return visitor.redirect(campaign_page(campaign.id))


@router.get("/beats")
async def list_beats(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render("patrol/beats.html", beats=await visitor.ask(ListBeats(paging=paging)))


@router.post("/beats")
async def start_beat(visitor: CurrentVisitor, campaign_id: Posted[UUID | None] = None) -> Response:
    beat = await visitor.ask(StartBeat(campaign_id=campaign_id))
    return visitor.redirect(url("patrol", "beats", beat.id))


@router.get("/beats/{beat_id}")
async def show_beat(beat_id: UUID, visitor: CurrentVisitor) -> Response:
    campaigns = await visitor.ask(ListCampaigns(paging=Paging(limit=200)))
    names = {campaign.id: campaign.name for campaign in campaigns.items}
    return visitor.render(
        "patrol/beat.html", beat=await visitor.ask(GetBeat(beat_id=beat_id)), names=names
    )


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
    return visitor.render(
        "patrol/findings.html",
        campaign=await visitor.ask(GetCampaign(campaign_id=campaign_id)),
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
    return visitor.redirect(campaign_page(finding.campaign_id), done="saved")


@router.post("/findings/{finding_id}/regression-case")
async def keep_as_case(finding_id: UUID, visitor: CurrentVisitor) -> Response:
    finding = await visitor.ask(MakeRegressionCase(finding_id=finding_id))
    return visitor.redirect(campaign_page(finding.campaign_id), done="saved")
