"""Handlers that create, edit, list and end campaigns."""

from counterfoil_contracts.exploration_patrol.campaigns import (
    Campaign,
    CampaignChanged,
    CampaignCreated,
    CampaignEdited,
    CampaignEnded,
    CampaignPlan,
    CampaignSummary,
    CreateCampaign,
    EditCampaign,
    EndCampaign,
    GetCampaign,
    ListCampaigns,
)
from counterfoil_contracts.exploration_patrol.targets import Trial, TryTarget
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from exploration_patrol import budget, targets
from exploration_patrol.campaign_rows import load_campaign, select_campaigns
from exploration_patrol.sessions import cut_off
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import campaigns, sessions
from exploration_patrol.targets.messages import TargetMessage

feature = Feature()


@feature.handles(CreateCampaign)
async def create_campaign(command: CreateCampaign, work: Work[PatrolState]) -> Campaign:
    await _check(command.plan, work)
    campaign_id, row = new_id(), command.plan.model_dump(mode="json")
    new = {"id": campaign_id, "owner_id": work.actor.id, "created_at": work.now}
    await work.db.execute(campaigns.insert().values(status="running", **new, **row))
    work.publish(CampaignCreated(campaign_id=campaign_id, owner_id=work.actor.id))
    return await load_campaign(work.db, campaign_id)


@feature.handles(EditCampaign)
async def edit_campaign(command: EditCampaign, work: Work[PatrolState]) -> Campaign:
    await _check(plan := command.plan, work)
    campaign = await load_campaign(work.db, command.campaign_id, lock=True)
    budget.require_running(campaign)
    if command.replaces not in (None, campaign.version_no):
        raise CampaignChanged(
            Text("Someone has edited the campaign since you read it. Read it again.")
        )
    budget.require_covers(plan.budget, campaign.sessions_used)
    if all(getattr(campaign, name) == value for name, value in plan):
        return campaign
    # An open session would go on with another target, or say a yes that is no longer allowed.
    if plan.target != campaign.target or (campaign.may_confirm and not plan.may_confirm):
        await cut_off(work, sessions.c.campaign_id == campaign.id, "interrupted")
    row = plan.model_dump(mode="json") | {"version_no": campaign.version_no + 1}
    await work.db.execute(campaigns.update().where(campaigns.c.id == campaign.id).values(row))
    work.publish(CampaignEdited(campaign_id=campaign.id, version_no=row["version_no"]))
    return await load_campaign(work.db, campaign.id)


@feature.handles(TryTarget)
async def try_target(query: TryTarget, work: Work[PatrolState]) -> Trial:
    await targets.check(query.target, work)
    message = TargetMessage(id=new_id(), session_id=new_id(), content=query.content)
    answer = await targets.send(query.target, message, work)
    return Trial(content=query.content, reply=answer.text, conversation_id=answer.conversation_id)


@feature.handles(GetCampaign)
async def get_campaign(query: GetCampaign, work: Work) -> Campaign:
    return await load_campaign(work.db, query.campaign_id)


@feature.handles(ListCampaigns)
async def list_campaigns(query: ListCampaigns, work: Work) -> Page[CampaignSummary]:
    wanted = select_campaigns(CampaignSummary)
    if query.status:
        wanted = wanted.where(campaigns.c.status == query.status)
    return await work.db.page(CampaignSummary, wanted, campaigns.c.id, query.paging)


@feature.handles(EndCampaign)
async def end_campaign(command: EndCampaign, work: Work) -> Campaign:
    campaign = await load_campaign(work.db, command.campaign_id, lock=True)
    if campaign.status == "ended":
        return campaign
    work.publish(CampaignEnded(campaign_id=campaign.id, **dict(campaign)))
    await cut_off(work, sessions.c.campaign_id == campaign.id, "campaign_ended")
    ended = campaigns.update().where(campaigns.c.id == campaign.id).values(status="ended")
    await work.db.execute(ended)
    return await load_campaign(work.db, campaign.id)


async def _check(plan: CampaignPlan, work: Work[PatrolState]) -> None:
    if plan.may_confirm and work.actor.kind == "agent":
        raise Forbidden(Text("An agent's key can't let the explorer confirm. Use a person's key."))
    await targets.check(plan.target, work)
