"""Lists an owner's files and their revisions."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from artifact_store.tables import artifacts, revisions
from counterfoil_contracts.artifact_store import (
    AuthorizeAudit,
    ListedFile,
    ListFiles,
    ListRevisions,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


def revision_state(now: datetime) -> sa.ColumnElement[str]:
    return sa.case(
        (revisions.c.withdrawn_for.is_not(None), "withdrawn"),
        (revisions.c.expires_at <= now, "expired"),
        else_="ready",
    )


@feature.handles(ListFiles)
async def list_files(query: ListFiles, work: Work) -> Page[ListedFile]:
    latest = (
        _listed(work.now)
        .join(artifacts)
        .where(
            artifacts.c.owner_id == work.actor.id, revisions.c.revision == artifacts.c.last_revision
        )
    )
    return await work.db.page(ListedFile, latest, artifacts.c.id, query.paging)


@feature.handles(ListRevisions)
async def list_revisions(query: ListRevisions, work: Work) -> Page[ListedFile]:
    await authorize_audit(AuthorizeAudit(artifact_id=query.artifact_id), work)
    every = _listed(work.now).filter_by(artifact_id=query.artifact_id)
    return await work.db.page(ListedFile, every, revisions.c.revision, query.paging)


@feature.handles(AuthorizeAudit)
async def authorize_audit(query: AuthorizeAudit, work: Work) -> Done:
    """The owner may audit a file. An administrator may audit only the system's files."""
    own = artifacts.c.owner_id == work.actor.id
    if work.actor.holds("admin"):
        own |= artifacts.c.of_system
    if not await work.db.value(artifacts.select().filter_by(id=query.artifact_id).where(own)):
        raise NotFound(Text("You have no artifact {artifact_id}.", artifact_id=query.artifact_id))
    return Done()


def _listed(now: datetime) -> sa.Select[*tuple[Any, ...]]:
    shown = (revisions.c[name] for name in ListedFile.model_fields if name != "state")
    return sa.select(*shown, revision_state(now).label("state"))
