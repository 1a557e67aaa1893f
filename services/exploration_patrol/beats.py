"""Handlers that start beats, by the timer or on request, and return their reports."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.exploration_patrol.beats import (
    Beat,
    BeatReport,
    BeatSummary,
    GetBeat,
    ListBeats,
    StartBeat,
    Visit,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Work
from exploration_patrol.beat_report import completion_event, report, visit_outcomes
from exploration_patrol.campaign_rows import LISTED, load_campaign
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import beats, campaigns, visits
from exploration_patrol.visit_executor import VisitCampaign

feature = Feature()

_RETENTION = timedelta(days=30)


class _BeatWithOutcomes(Beat):
    outcomes: list[Visit | None] | None


@feature.handles(StartBeat)
async def start_beat(command: StartBeat, work: Work) -> Beat:
    if command.campaign_id is None:
        return await _start(work, await work.db.values(sa.select(campaigns.c.id).where(LISTED)))
    campaign = await load_campaign(work.db, command.campaign_id)
    return await _start(work, [campaign.id] if campaign.exploration else [])


@feature.repeats(lambda patrol: patrol.settings.patrol_beat_seconds or None)
async def beat_by_the_timer(lease: Lease[PatrolState]) -> None:
    under_way = sa.select(visits.c.campaign_id).where(visits.c.outcome.is_(None))
    due = (LISTED, campaigns.c.resident, campaigns.c.id.not_in(under_way))
    owner_ids = await lease.reads.values(sa.select(campaigns.c.owner_id).where(*due).distinct())
    owners = [await lease.ask(GetAccount(account_id=owner_id)) for owner_id in owner_ids]
    enabled = [owner.id for owner in owners if not owner.disabled_at]
    waiting = sa.select(campaigns.c.id).where(*due, campaigns.c.owner_id.in_(enabled))
    async with lease.step() as work:
        await work.db.execute(beats.delete().where(beats.c.started_at < work.now - _RETENTION))
        if campaign_ids := await work.db.values(waiting):
            await _start(work, campaign_ids)


@feature.handles(GetBeat)
async def get_beat(query: GetBeat, work: Work) -> BeatReport:
    if not (beat := await work.reads.first(Beat, beats.select().filter_by(id=query.beat_id))):
        raise NotFound(Text("There is no beat {beat_id}.", beat_id=query.beat_id))
    outcomes = await work.until(
        beat.id, read=lambda: visit_outcomes(work.reads, beat.id), ready=all, seconds=query.wait
    )
    return report(beat, outcomes)


@feature.handles(ListBeats)
async def list_beats(query: ListBeats, work: Work) -> Page[BeatSummary]:
    outcomes = sa.select(sa.func.json_agg(visits.c.outcome)).where(visits.c.beat_id == beats.c.id)
    with_outcomes = beats.select().add_columns(outcomes.scalar_subquery().label("outcomes"))
    page = await work.db.page(_BeatWithOutcomes, with_outcomes, beats.c.id, query.paging)
    summaries = (BeatSummary(**dict(report(beat, beat.outcomes or ()))) for beat in page.items)
    return Page(items=tuple(summaries), next=page.next)


async def _start(work: Work, campaign_ids: Sequence[UUID]) -> Beat:
    beat = Beat(id=new_id(), started_at=work.now)
    await work.db.execute(beats.insert().values(dict(beat)))
    for campaign_id in campaign_ids:
        await work.db.execute(visits.insert().values(beat_id=beat.id, campaign_id=campaign_id))
        work.start(VisitCampaign(beat_id=beat.id, campaign_id=campaign_id, opening_id=new_id()))
    if not campaign_ids:
        work.publish(completion_event(beat, []))
    return beat
