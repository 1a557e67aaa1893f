"""`channel_sums`: rows that are shaped like facts, each standing for a channel's day."""

from collections.abc import Collection

import sqlalchemy as sa

from arr_ingest import moved_bookings
from arr_ingest.figures.cancellations import STATUSES
from arr_ingest.figures.selection import Selection
from arr_ingest.tables import channel_sums, facts, moved_rows
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS
from counterfoil_runtime.ledger import Db, among


def add_channel_sums(version_id: int) -> sa.Insert:
    """The statement to run once a version's facts are stored."""
    keys = facts.c["version_id", "channel", "currency", "outcome", "arrival"]
    sums = map(sa.func.sum, facts.c["rooms", "room_nights", "revenue", "opera_revenue"])
    rooms = sa.select(*keys, *sums).where(
        facts.c.version_id == version_id, facts.c.channel.is_not(None)
    )
    return channel_sums.insert().from_select(list(channel_sums.c), rooms.group_by(*keys))


def can_answer(selection: Selection) -> bool:
    return (
        selection.query.basis == "arrival"
        and selection.query.dimensions() & {*BOOKING_DIMENSIONS} <= {"channel"}
        and STATUSES.keys().isdisjoint(selection.metrics)
    )


async def counted_rows(db: Db, version_ids: Collection[int]) -> sa.Subquery:
    """A version that a booking has moved from no longer has its sums, so its facts are read."""
    left = sa.select(moved_rows.c.version_id).where(among(moved_rows.c.version_id, version_ids))
    changed = set(await db.values(left))
    intact = channel_sums.select().where(among(channel_sums.c.version_id, {*version_ids} - changed))
    if not changed:
        return intact.subquery()
    rows = await moved_bookings.counted_rows(db, changed)
    return sa.union_all(intact, sa.select(*rows.c[*channel_sums.c.keys()])).subquery()
