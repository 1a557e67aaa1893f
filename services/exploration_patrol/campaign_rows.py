"""Reads campaigns from the ledger."""

from uuid import UUID

from counterfoil_contracts.exploration_patrol.campaigns import Campaign
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.ledger import Db
from exploration_patrol.tables import campaigns

LISTED = (
    (campaigns.c.status == "running") & campaigns.c.exploration & (campaigns.c.line == "production")
)


async def load_campaign(db: Db, campaign_id: UUID, *, lock: bool = False) -> Campaign:
    wanted = campaigns.select().where(campaigns.c.id == campaign_id)
    if found := await db.first(
        Campaign, wanted.with_for_update(key_share=True) if lock else wanted
    ):
        return found
    raise NotFound(Text("There is no campaign {campaign_id}.", campaign_id=campaign_id))
