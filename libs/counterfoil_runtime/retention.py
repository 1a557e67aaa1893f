"""Forgets old rows, a few at a time, so that no transaction is long."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from counterfoil_runtime.lease import Lease

DAILY = 24 * 3600
_AT_A_TIME = 5000


def history_begins(lease: Lease) -> datetime:
    """What only tells of work done before this moment is forgotten. Its results are not."""
    return lease.now - timedelta(days=lease._runtime.settings.history_days)


async def forget(lease: Lease, table: sa.Table, *old: sa.ColumnElement[Any]) -> None:
    some = sa.select(*table.primary_key).where(*old).limit(_AT_A_TIME).correlate(None)
    delete = table.delete().where(sa.tuple_(*table.primary_key).in_(some))
    deleted = _AT_A_TIME
    while deleted == _AT_A_TIME:
        async with lease.step() as work:
            deleted = (await work.db.execute(delete)).rowcount
