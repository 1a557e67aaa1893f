"""The hotels that a query is about."""

from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from arr_ingest import access
from arr_ingest.tables import channel_sums, days, profiles, snapshots
from counterfoil_contracts.actors import Actor
from counterfoil_runtime.ledger import Db

NO_CURRENCY = "XXX"
"""ISO 4217's code for none. It is that of a hotel with no profile, and no booking so far."""


class Hotel(NamedTuple):
    property: str
    currency: str = NO_CURRENCY
    time_zone: str | None = None
    last_as_of: date | None = None

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.time_zone or "UTC")).date()


async def find_hotels(db: Db, actor: Actor, properties: tuple[str, ...]) -> list[Hotel]:
    """Those named, or else all that the actor may read."""

    def wanted(table: sa.Table) -> sa.Select[str]:
        named = table.c.property.in_(properties) if properties else sa.true()
        return sa.select(table.c.property).where(named, access.readable(actor, table.c.property))

    with_days = wanted(days).where(days.c.current_version_id.is_not(None)).distinct()
    known = sa.union(wanted(profiles), with_days).subquery()
    booked_in = (
        sa.select(channel_sums.c.currency)
        .join_from(days, channel_sums, channel_sums.c.version_id == days.c.current_version_id)
        .where(days.c.property == known.c.property)
        .order_by(days.c.business_date.desc(), channel_sums.c.rooms.desc(), channel_sums.c.currency)
        .limit(1)
    )
    last_as_of = sa.select(sa.func.max(snapshots.c.as_of)).filter_by(property=known.c.property)
    currency = sa.func.coalesce(profiles.c.currency, booked_in.scalar_subquery(), NO_CURRENCY)
    rows = await db.execute(
        sa.select(known.c.property, currency, profiles.c.time_zone, last_as_of.scalar_subquery())
        .outerjoin_from(known, profiles, profiles.c.property == known.c.property)
        .order_by(known.c.property)
    )
    hotels = [Hotel(*row) for row in rows]
    if unknown := set(properties) - {hotel.property for hotel in hotels}:
        raise access.no_property(min(unknown))
    return hotels
