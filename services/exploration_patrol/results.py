"""Evaluation results, and the watermarks that record how far each caller has read them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.exploration_patrol.campaigns import (
    CampaignSummary,
    Listed,
    Listing,
    Look,
    NewResult,
    PostResults,
    Result,
    ResultsPosted,
)
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from exploration_patrol import budget
from exploration_patrol.campaign_rows import LISTED, load_campaign, select_campaigns
from exploration_patrol.tables import campaigns, results, watermarks

feature = Feature()


@dataclass
class UnseenResults:
    """A campaign's results after a caller's watermark, and the watermark that marks them seen."""

    results: list[NewResult] = field(default_factory=list)
    batch_no: int = 0
    pass_rates: dict[str, float] = field(default_factory=dict)


@feature.handles(PostResults)
async def post_results(command: PostResults, work: Work) -> Done:
    budget.require_running(await load_campaign(work.db, command.campaign_id, lock=True))
    await add_batch(work, command.campaign_id, command.results)
    return Done()


@feature.handles(Look)
async def look(command: Look, work: Work) -> Listing:
    caller_id = work.actor.key_id or work.actor.id
    await work.db.lock("watermarks", caller_id)
    listed = select_campaigns(CampaignSummary).where(LISTED)
    page = await work.db.page(CampaignSummary, listed, campaigns.c.id, command.paging)
    by_campaign = await unseen_results(work.db, caller_id, [campaign.id for campaign in page.items])
    for campaign_id, unseen in by_campaign.items():
        await move_watermark(work.db, caller_id, campaign_id, unseen)
    entries = (
        Listed(
            campaign_id=campaign.id,
            name=campaign.name,
            new_results=tuple(by_campaign[campaign.id].results) or None,
            budget=budget.remaining(campaign, work.now),
        )
        for campaign in page.items
    )
    return Listing(campaigns=tuple(entries), next=page.next)


async def add_batch(work: Work, campaign_id: UUID, batch: Sequence[Result]) -> None:
    numbered = campaigns.update().values(last_batch_no=campaigns.c.last_batch_no + 1)
    batch_no = await work.db.value(
        numbered.where(campaigns.c.id == campaign_id).returning(campaigns.c.last_batch_no)
    )
    passed = Counter(result.capability for result in batch if result.passed)
    rows = [
        {"capability": capability, "passed": passed[capability], "total": total}
        for capability, total in Counter(result.capability for result in batch).items()
    ]
    posted = {"posted_by": work.actor.id, "posted_at": work.now}
    await work.db.execute(
        results.insert().values(campaign_id=campaign_id, batch_no=batch_no, **posted), rows
    )
    work.publish(
        ResultsPosted(
            campaign_id=campaign_id, batch_no=batch_no, passed=passed.total(), total=len(batch)
        )
    )


async def unseen_results(
    db: Db, caller_id: UUID, campaign_ids: Sequence[UUID]
) -> dict[UUID, UnseenResults]:
    """The mapping gives an empty `UnseenResults` for a campaign with nothing new."""
    own = (watermarks.c.campaign_id == results.c.campaign_id) & (
        watermarks.c.caller_id == caller_id
    )
    totals = (
        sa.select(
            *results.c["campaign_id", "capability"],
            sa.func.sum(results.c.passed).label("passed"),
            sa.func.sum(results.c.total).label("total"),
            sa.func.max(results.c.batch_no).label("batch_no"),
            watermarks.c.pass_rates,
        )
        .outerjoin_from(results, watermarks, own)
        .where(results.c.campaign_id.in_(campaign_ids))
        .where(results.c.batch_no > sa.func.coalesce(watermarks.c.batch_no, 0))
        .group_by(*results.c["campaign_id", "capability"], *watermarks.primary_key)
        .order_by(results.c.capability)
    )
    found: defaultdict[UUID, UnseenResults] = defaultdict(UnseenResults)
    for row in await db.execute(totals):
        unseen, before, rate = found[row.campaign_id], row.pass_rates or {}, row.passed / row.total
        previous = before.get(row.capability)
        unseen.results.append(
            NewResult(**row._asdict(), pass_rate=rate, previous_pass_rate=previous)
        )
        unseen.batch_no = max(unseen.batch_no, row.batch_no)
        unseen.pass_rates = before | unseen.pass_rates | {row.capability: rate}
    return found


async def move_watermark(db: Db, caller_id: UUID, campaign_id: UUID, unseen: UnseenResults) -> None:
    if unseen.results:
        seen = {"batch_no": unseen.batch_no, "pass_rates": unseen.pass_rates}
        first = insert(watermarks).values(caller_id=caller_id, campaign_id=campaign_id, **seen)
        forwards = watermarks.c.batch_no < unseen.batch_no
        await db.execute(
            first.on_conflict_do_update(watermarks.primary_key, set_=seen, where=forwards)
        )
