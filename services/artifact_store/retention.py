"""Deletes the bytes of expired and erased revisions, and objects that no row refers to."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from artifact_store.tables import artifacts, revisions
from counterfoil_contracts.artifact_store import (
    RevisionExpired,
    RevisionsErased,
)
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_unreferenced
from counterfoil_runtime.work import Task, Work

feature = Feature()

_STORED = revisions.c.key.is_not(None)


class Expire(Task):
    """Due when some revision expires."""


async def delete_bytes(work: Work, which: sa.ColumnElement[bool]) -> Sequence[sa.Row[Any]]:
    """Deletes revisions' bytes and the gateway's copies. Returns the revisions, whose rows stay."""
    stored = (
        sa.select(*revisions.c["key", "artifact_id", "revision"], artifacts.c.owner_id)
        .join_from(revisions, artifacts)
        .where(which, _STORED)
        .order_by(revisions.c.id)
        .with_for_update(key_share=True, of=revisions)
    )
    if rows := (await work.db.execute(stored)).all():
        await work.db.execute(revisions.update().where(which, _STORED).values(key=None))
        work.start(DeleteObjects(keys=tuple(row.key for row in rows)))
        work.publish(RevisionsErased())
    return rows


@feature.works(Expire)
async def expire(task: Expire, lease: Lease) -> None:
    async with lease.step(last=True) as work:
        # The task fell due by the database's clock, which may be ahead of ours.
        for row in await delete_bytes(work, revisions.c.expires_at <= sa.func.now()):
            work.publish(RevisionExpired(**row._asdict()))


@feature.repeats(every=3600)
async def delete_unreferenced_bytes(lease: Lease) -> None:
    await delete_unreferenced(lease, revisions.c.key)
