"""A producer's word that a role may read some revisions."""

from collections.abc import Collection
from itertools import product
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from artifact_store.tables import artifacts, grants, revisions
from counterfoil_contracts.artifact_store import GrantReading, RevokeReading
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


async def grant(
    work: Work, revision_ids: Collection[UUID], roles: Collection[str], ground: str = ""
) -> None:
    if rows := [(id, role, work.sender, ground) for id, role in product(revision_ids, roles)]:
        await work.db.execute(insert(grants).values(rows).on_conflict_do_nothing())


@feature.handles(GrantReading)
async def grant_reading(command: GrantReading, work: Work) -> Done:
    wanted = {(each.artifact_id, each.revision) for each in command.revisions}
    as_service = work.actor.kind == "service"
    ids = await work.db.values(
        sa.select(revisions.c.id)
        .join(artifacts)
        .where(sa.tuple_(revisions.c.artifact_id, revisions.c.revision).in_(wanted))
        .where(
            revisions.c.producer == work.sender
            if as_service
            else artifacts.c.owner_id == work.actor.id
        )
    )
    if len(ids) < len(wanted):
        raise NotFound("One of these files does not exist, or is not yours.")
    await grant(work, ids, [command.role], command.ground)
    return Done()


@feature.handles(RevokeReading)
async def revoke_reading(command: RevokeReading, work: Work) -> Done:
    await work.db.execute(grants.delete().filter_by(grantor=work.sender, ground=command.ground))
    return Done()
