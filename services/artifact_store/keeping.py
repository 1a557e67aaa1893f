"""Stored bytes: checking that they are whole, and deleting those that are no longer wanted."""

import asyncio

import sqlalchemy as sa

from artifact_store.tables import revisions
from counterfoil_contracts.artifact_store import (
    RevisionOf,
    RevisionsErased,
    Verified,
    VerifyRevisions,
)
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_contracts.values import Blob, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects, delete_unreferenced
from counterfoil_runtime.work import Task, Work

feature = Feature()

_STORED = revisions.c.key.is_not(None)
_VERIFIED_AT_ONCE = 4


class Expire(Task):
    """Due when some revision expires."""


class _Stored(RevisionOf, Blob):
    pass


async def let_go(work: Work, which: sa.ColumnElement[bool]) -> None:
    """Deletes revisions' bytes and the gateway's copies of them. Their rows stay."""
    held = sa.select(revisions.c.key).where(which, _STORED).order_by(revisions.c.id)
    if keys := await work.db.values(held.with_for_update(key_share=True)):
        await work.db.execute(revisions.update().where(which, _STORED).values(key=None))
        work.start(DeleteObjects(keys=tuple(keys)))
        work.publish(RevisionsErased())


@feature.works(Expire)
async def expire(task: Expire, lease: Lease) -> None:
    async with lease.step(last=True) as work:
        # The task fell due by the database's clock, which may be ahead of ours.
        await let_go(work, revisions.c.expires_at <= sa.func.now())


@feature.repeats(every=3600)
async def delete_unreferenced_bytes(lease: Lease) -> None:
    await delete_unreferenced(lease, revisions.c.key)


@feature.handles(VerifyRevisions)
async def verify_revisions(query: VerifyRevisions, work: Work) -> Page[Verified]:
    stored = revisions.select().where(_STORED)
    page = await work.db.page(_Stored, stored, revisions.c.id, query.paging)
    turns = asyncio.Semaphore(_VERIFIED_AT_ONCE)

    async def verify(revision: _Stored) -> Verified:
        damage = None
        try:
            async with turns:
                await work.objects.own.get(Blob.model_validate(dict(revision)))
        except BytesDamaged as damaged:
            if await work.db.value(stored.filter_by(key=revision.key)):  # not erased meanwhile
                damage = damaged.detail
        return Verified(artifact_id=revision.artifact_id, revision=revision.revision, damage=damage)

    return Page(items=tuple(await asyncio.gather(*map(verify, page.items))), next=page.next)
