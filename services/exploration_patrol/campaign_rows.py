"""Reads campaigns from the ledger."""

from typing import Any, get_args
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.exploration_patrol.campaigns import Campaign, CampaignSummary
from counterfoil_contracts.exploration_patrol.verdicts import SessionVerdict
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.ledger import Db
from exploration_patrol.tables import campaigns, sessions

LISTED = (
    (campaigns.c.status == "running") & campaigns.c.exploration & (campaigns.c.line == "production")
)

_COUNTS = (
    part
    for verdict in get_args(SessionVerdict)
    for part in (verdict, sa.func.count().filter(sessions.c.verdict == verdict))
)
_DERIVED = {
    "budget_spent": campaigns.c.sessions_used >= campaigns.c.budget["max_sessions"].as_integer(),
    "verdicts": sa.select(sa.func.json_build_object(*_COUNTS))
    .where(sessions.c.campaign_id == campaigns.c.id)
    .scalar_subquery(),
}


def select_campaigns(model: type[CampaignSummary]) -> sa.Select[*tuple[Any, ...]]:
    stored = (name for name in model.model_fields if name not in _DERIVED)
    return sa.select(*campaigns.c[*stored], *(each.label(name) for name, each in _DERIVED.items()))


async def load_campaign(db: Db, campaign_id: UUID, *, lock: bool = False) -> Campaign:
    wanted = select_campaigns(Campaign).where(campaigns.c.id == campaign_id)
    if found := await db.first(
        Campaign, wanted.with_for_update(key_share=True) if lock else wanted
    ):
        return found
    raise NotFound(Text("There is no campaign {campaign_id}.", campaign_id=campaign_id))
