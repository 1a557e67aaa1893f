"""One beat's visit to one campaign: look, decide, open, talk, and close with what was found."""

from dataclasses import replace
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.exploration_patrol.beats import Visit
from counterfoil_contracts.exploration_patrol.campaigns import Campaign, CampaignNotRunning
from counterfoil_contracts.exploration_patrol.sessions import BudgetSpent, TooSoon
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work
from exploration_patrol import budget, memory, planning, results
from exploration_patrol.access import RESIDENT
from exploration_patrol.campaign_rows import campaign_of
from exploration_patrol.excursion import Excursion, opening, refused
from exploration_patrol.rewording import reword
from exploration_patrol.sessions import settle
from exploration_patrol.state import Patrol
from exploration_patrol.tables import sessions, visits

feature = Feature()


class PayVisit(Task):
    beat_id: UUID
    campaign_id: UUID
    opening_id: UUID
    """The id of the command that opens its session, by which a later try finds that session."""


async def _interrupted(task: PayVisit, _: str, work: Work) -> None:
    """The watermark has not moved, so the next beat sees the results that this one saw."""
    await settle(work, sessions.c.command_id == task.opening_id, "interrupted")
    visit = Visit(campaign_id=task.campaign_id, notes="The patrol was interrupted.")
    await _report(work, task, visit, session_id=await work.db.value(_opened_by(task)))


@feature.works(PayVisit, tries=3, at_once=8, on_parked=_interrupted)
async def pay_visit(task: PayVisit, lease: Lease[Patrol]) -> None:
    if await lease.reads.value(_opened_by(task)):
        async with lease.step(last=True) as work:
            return await _interrupted(task, "", work)
    campaign = await campaign_of(lease.reads, task.campaign_id)
    news = (await results.news_for(lease.reads, RESIDENT.id, [campaign.id]))[campaign.id]
    visit = Visit(campaign_id=campaign.id, new_results=tuple(news.results) or None)
    if not campaign.exploration_seeds.goals:
        async with lease.step(last=True) as work:
            return await _report(work, task, visit, due=False, notes="The campaign has no goals.")
    try:
        budget.require_room(campaign, lease.now)
        plan, visit = await _decide(lease, campaign, visit)
        session = await lease.ask(opening(campaign, plan), id=task.opening_id)
    except (BudgetSpent, TooSoon, CampaignNotRunning) as refusal:
        async with lease.step(last=True) as work:
            return await _report(work, task, visit, due=False, refusals=refused(campaign, refusal))
    excursion = Excursion(campaign, session, plan, await memory.lessons(lease.reads, campaign.id))
    await excursion.talk(lease)
    async with lease.step(last=True) as work:
        visit = await excursion.close(work, visit)
        if visit.completed:
            await results.move_watermark(work.db, RESIDENT.id, campaign.id, news)
        return await _report(work, task, visit)


async def _decide(
    lease: Lease[Patrol], campaign: Campaign, visit: Visit
) -> tuple[planning.Plan, Visit]:
    """A goal's first session is in its own words: that is the control for a model's."""
    tried = await memory.tried(lease.reads, campaign.id)
    known = await memory.known(lease.reads, campaign.id)
    failures = await memory.failures(lease.reads, campaign.id)
    plan = planning.plan(campaign, visit.new_results or (), known, tried, failures)
    is_first = all(scenario.goal != plan.scenario.goal for scenario, _ in tried)
    if lease.state.model is None or is_first or plan.replays:
        return plan, visit
    reworded = await reword(lease.state.model, plan.scenario)
    scenario = plan.scenario.model_copy(update={"wording": reworded.wording})
    usage = {"degraded": reworded.wording is None, "model_tokens": reworded.tokens}
    return replace(plan, scenario=scenario), visit.model_copy(update=usage)


def _opened_by(task: PayVisit) -> sa.Executable:
    return sa.select(sessions.c.id).where(sessions.c.command_id == task.opening_id)


async def _report(work: Work, task: PayVisit, visit: Visit, **changes: object) -> None:
    this = visits.update().filter_by(beat_id=task.beat_id, campaign_id=task.campaign_id)
    await work.db.execute(this.values(outcome=visit.model_copy(update=changes)))
    work.wake(task.beat_id)
