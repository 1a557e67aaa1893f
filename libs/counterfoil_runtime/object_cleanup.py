"""Deletes objects whose rows were deleted, and objects that no row ever referred to."""

import asyncio
from datetime import timedelta

import sqlalchemy as sa

from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task

feature = Feature()

# An object is stored before the row that refers to it, so a recent one may still get its row.
GRACE = timedelta(hours=1)

BACKUP_LOCK = int.from_bytes(b"cfbackup")
"""The advisory lock that a backup holds, from before its dump until it has copied the objects."""

_NO_BACKUP = sa.select(sa.func.pg_try_advisory_xact_lock_shared(BACKUP_LOCK))


class DeleteObjects(Task):
    keys: tuple[str, ...]


@feature.works(DeleteObjects)
async def delete_objects(task: DeleteObjects, lease: Lease) -> None:
    # One successful check is enough: a backup that begins later refers to none of these keys.
    while task.keys and not await lease.reads.value(_NO_BACKUP):  # noqa: ASYNC110
        await asyncio.sleep(1)
    for key in task.keys:
        await lease.objects.own.delete(key)


async def delete_unreferenced(lease: Lease, *references: sa.ColumnElement[str]) -> None:
    """Deletes the old objects of the service's bucket whose key is in none of `references`."""
    async for page in lease.objects.own.listing():
        orphans = {item.key for item in page if item.modified_at < lease.now - GRACE}
        for keys in references:
            orphans -= set(await lease.reads.values(sa.select(keys).where(keys.in_(orphans))))
        await delete_objects(DeleteObjects(keys=tuple(orphans)), lease)
