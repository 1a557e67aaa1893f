"""Handlers that create, list and end campaigns."""

from counterfoil_contracts.exploration_patrol.campaigns import (
    Campaign,
    CampaignCreated,
    CampaignEnded,
    CampaignSummary,
    CreateCampaign,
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
from exploration_patrol import targets
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.sessions import end_sessions
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import campaigns, sessions
from exploration_patrol.targets.messages import TargetMessage

feature = Feature()


@feature.handles(CreateCampaign)
async def create_campaign(command: CreateCampaign, work: Work[PatrolState]) -> Campaign:
    if command.plan.may_confirm and work.actor.kind == "agent":
        raise Forbidden(Text("An agent's key can't let the explorer confirm. Use a person's key."))
    await targets.check(command.plan.target, work)
    row = command.plan.model_dump(mode="json") | {"id": new_id(), "owner_id": work.actor.id}
    created = campaigns.insert().values(status="running", created_at=work.now, **row)
    campaign = await work.db.one(Campaign, created.returning(campaigns))
    work.publish(CampaignCreated(campaign_id=campaign.id, owner_id=campaign.owner_id))
    return campaign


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
    wanted = campaigns.select().with_only_columns(*campaigns.c[*CampaignSummary.model_fields])
    if query.status:
        wanted = wanted.where(campaigns.c.status == query.status)
    return await work.db.page(CampaignSummary, wanted, campaigns.c.id, query.paging)


@feature.handles(EndCampaign)
async def end_campaign(command: EndCampaign, work: Work) -> Campaign:
    campaign = await load_campaign(work.db, command.campaign_id, lock=True)
    if campaign.status == "ended":
        return campaign
    work.publish(CampaignEnded(campaign_id=campaign.id, **dict(campaign)))
    await end_sessions(work, sessions.c.campaign_id == campaign.id, "campaign_ended")
    ended = campaigns.update().where(campaigns.c.id == campaign.id).values(status="ended")
    return await work.db.one(Campaign, ended.returning(campaigns))
