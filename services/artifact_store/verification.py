"""Checks stored revisions against their hashes."""

import asyncio

from artifact_store.tables import revisions
from counterfoil_contracts.artifact_store import (
    RevisionOf,
    Verified,
    VerifyRevisions,
)
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_contracts.values import Blob, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

_VERIFIED_AT_ONCE = 4


class _RevisionBlob(RevisionOf, Blob):
    pass


@feature.handles(VerifyRevisions)
async def verify_revisions(query: VerifyRevisions, work: Work) -> Page[Verified]:
    stored = revisions.select().where(revisions.c.key.is_not(None))
    page = await work.db.page(_RevisionBlob, stored, revisions.c.id, query.paging)
    slots = asyncio.Semaphore(_VERIFIED_AT_ONCE)

    async def verify(revision: _RevisionBlob) -> Verified:
        damage = None
        try:
            async with slots:
                await work.objects.own.get(Blob.model_validate(dict(revision)))
        except BytesDamaged as damaged:
            if await work.db.value(stored.filter_by(key=revision.key)):  # not erased meanwhile
                damage = damaged.detail
        return Verified(artifact_id=revision.artifact_id, revision=revision.revision, damage=damage)

    return Page(items=tuple(await asyncio.gather(*map(verify, page.items))), next=page.next)
