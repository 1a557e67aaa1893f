"""Runs a beat's visit to one campaign: plans a session, runs it and stores the outcome."""

from dataclasses import replace
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.exploration_patrol.beats import Beat, Visit
from counterfoil_contracts.exploration_patrol.campaigns import Campaign, CampaignNotRunning
from counterfoil_contracts.exploration_patrol.sessions import (
    BudgetSpent,
    GoalDiffers,
    TooSoon,
    UnknownSeed,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.services import PATROL
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work
from exploration_patrol import budget, history, planner, results
from exploration_patrol.beat_report import completion_event, visit_outcomes
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.paraphrase import paraphrase
from exploration_patrol.resident_session import (
    ResidentSession,
    open_command,
    report_refusals,
    with_session,
)
from exploration_patrol.sessions import cut_off, load_session
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import beats, sessions, visits

feature = Feature()

_RESIDENT_ID = Actor.service(PATROL).id
# The last two come only if the seeds are edited while a session is being planned.
_NOT_DUE = (BudgetSpent, TooSoon, CampaignNotRunning, UnknownSeed, GoalDiffers)


class VisitCampaign(Task):
    beat_id: UUID
    campaign_id: UUID
    opening_id: UUID
    """The id of its `OpenSession` command. A retry finds the session by this id."""


async def _interrupted(task: VisitCampaign, _: str, work: Work) -> None:
    """The watermark has not moved, so the next beat sees the results that this one saw."""
    await cut_off(work, sessions.c.command_id == task.opening_id, "interrupted")
    visit = Visit(campaign_id=task.campaign_id, notes=Text("The patrol was interrupted."))
    if session_id := await work.db.value(_opened_by(task)):
        visit = with_session(visit, await load_session(work.db, session_id))
    await _finish(work, task, visit)


@feature.works(VisitCampaign, tries=3, at_once=8, on_parked=_interrupted)
async def visit_campaign(task: VisitCampaign, lease: Lease[PatrolState]) -> None:
    if await lease.reads.value(_opened_by(task)):
        async with lease.step(last=True) as work:
            return await _interrupted(task, "", work)
    campaign = await load_campaign(lease.reads, task.campaign_id)
    unseen = (await results.unseen_results(lease.reads, _RESIDENT_ID, [campaign.id]))[campaign.id]
    visit = Visit(campaign_id=campaign.id, new_results=tuple(unseen.results) or None)
    if not campaign.exploration_seeds.goals:
        async with lease.step(last=True) as work:
            return await _finish(
                work, task, visit, due=False, notes=Text("The campaign has no goals.")
            )
    try:
        budget.require_session_available(campaign, lease.now)
        plan, visit = await _plan(lease, campaign, visit)
        session = await lease.ask(open_command(campaign, plan), id=task.opening_id)
    except _NOT_DUE as refusal:
        async with lease.step(last=True) as work:
            return await _finish(
                work, task, visit, due=False, refusals=report_refusals(campaign, refusal)
            )
    # An edit may have withdrawn `may_confirm` meanwhile. A later one interrupts the session.
    campaign = await load_campaign(lease.reads, campaign.id)
    earlier = await history.observations(lease.reads, campaign.id)
    resident = ResidentSession(campaign, session, plan, earlier)
    await resident.talk(lease)
    await resident.judge_outcome(lease.state.model)
    async with lease.step(last=True) as work:
        visit = await resident.close(work, visit)
        if visit.completed:
            await results.move_watermark(work.db, _RESIDENT_ID, campaign.id, unseen)
        return await _finish(work, task, visit)


async def _plan(
    lease: Lease[PatrolState], campaign: Campaign, visit: Visit
) -> tuple[planner.SessionPlan, Visit]:
    """A goal's first session is never paraphrased, because it is the control for later ones."""
    tried = await history.past_sessions(lease.reads, campaign.id)
    findings = await history.active_findings(lease.reads, campaign.id)
    failures = await history.failures_by_goal(lease.reads, campaign.id)
    plan = planner.plan_session(campaign, visit.new_results or (), findings, tried, failures)
    is_first = all(scenario.goal != plan.scenario.goal for scenario, _ in tried)
    if lease.state.model is None or is_first or plan.replay_of:
        return plan, visit
    opening = await paraphrase(lease.state.model, plan.scenario)
    scenario = plan.scenario.model_copy(update={"wording": opening.text})
    usage = {"degraded": opening.text is None, "model_tokens": opening.tokens}
    return replace(plan, scenario=scenario), visit.model_copy(update=usage)


def _opened_by(task: VisitCampaign) -> sa.Executable:
    return sa.select(sessions.c.id).where(sessions.c.command_id == task.opening_id)


async def _finish(work: Work, task: VisitCampaign, visit: Visit, **changes: object) -> None:
    # Under the beat's lock, exactly one of its visits sees that it is the last to finish.
    locked = beats.select().filter_by(id=task.beat_id).with_for_update(key_share=True)
    beat = await work.db.first(Beat, locked)
    under_way = sa.select(visits.c.campaign_id).where(
        visits.c.beat_id == task.beat_id, visits.c.outcome.is_(None)
    )
    is_last = await work.db.values(under_way.limit(2)) == [task.campaign_id]
    this = visits.update().filter_by(beat_id=task.beat_id, campaign_id=task.campaign_id)
    await work.db.execute(this.values(outcome=visit.model_copy(update=changes)))
    if beat and is_last:
        work.publish(completion_event(beat, await visit_outcomes(work.db, beat.id)))
    work.wake(task.beat_id)
