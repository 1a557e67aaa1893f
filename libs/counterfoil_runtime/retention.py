"""Deletes old rows in batches, so that no transaction is long."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from counterfoil_runtime.lease import Lease

DAILY = 24 * 3600
_BATCH = 5000


def history_cutoff(lease: Lease) -> datetime:
    """History from before this time is deleted, such as runs. The results of work are kept."""
    return lease.now - timedelta(days=lease.settings.history_days)


async def delete_in_batches(lease: Lease, table: sa.Table, *old: sa.ColumnElement[Any]) -> None:
    some = sa.select(*table.primary_key).where(*old).limit(_BATCH).correlate(None)
    delete = table.delete().where(sa.tuple_(*table.primary_key).in_(some))
    deleted = _BATCH
    while deleted == _BATCH:
        async with lease.step() as work:
            deleted = (await work.db.execute(delete)).rowcount
