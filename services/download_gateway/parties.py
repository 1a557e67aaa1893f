"""The accounts on either side of a share, for which the gateway vouches."""

from collections.abc import Collection
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Party
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.ledger import Db
from download_gateway.accounts import folded
from download_gateway.tables import accounts


async def enabled(db: Db, who: UUID | str) -> Party:
    """The account with this id or name."""
    named = accounts.c.id == who if isinstance(who, UUID) else accounts.c.folded_name == folded(who)
    if party := await db.first(Party, accounts.select().where(named).filter_by(disabled_at=None)):
        return party
    raise NotFound(Text("There is no account {who}, or it is disabled.", who=who))


async def disabled(db: Db, ids: Collection[UUID]) -> set[UUID]:
    among = sa.select(accounts.c.id).where(accounts.c.id.in_(ids))
    return set(await db.values(among.where(accounts.c.disabled_at.is_not(None))))


async def names(db: Db, ids: Collection[UUID]) -> dict[UUID, str]:
    among = await db.all(Party, accounts.select().where(accounts.c.id.in_(ids)))
    return {party.id: party.name for party in among}


async def for_testing(db: Db) -> list[Party]:
    """The accounts that the patrol may speak as."""
    marked = accounts.select().filter_by(testing=True, disabled_at=None)
    return await db.all(Party, marked.order_by(accounts.c.folded_name))
