"""Shares, each of which lets one account read one revision."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from artifact_store import authorization, reservations, tables
from artifact_store.queries import revision_state
from artifact_store.tables import revisions, shares
from counterfoil_contracts.artifact_store import (
    CreateShare,
    ListShares,
    RevisionOf,
    RevokeShare,
    Share,
    ShareCreated,
    ShareRenewed,
    ShareRevoked,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


class _ShareKey(Model):
    """The sharer, the recipient and the file."""

    sharer_id: UUID
    recipient_id: UUID
    revision_id: UUID | None
    reservation_id: UUID | None

    def active(self, now: datetime) -> sa.ColumnElement[bool]:
        """The active shares with this key. The ledger may have several, each with its link."""
        return sa.and_(
            shares.c.sharer_id == self.sharer_id,
            shares.c.recipient_id == self.recipient_id,
            shares.c.revision_id == self.revision_id
            if self.revision_id
            else shares.c.reservation_id == self.reservation_id,
            authorization.share_is_active(now),
        )


@feature.handles(CreateShare)
async def create_share(command: CreateShare, work: Work) -> Share:
    if command.expires_at and command.expires_at <= work.now:
        raise invalid_field("expires_at", Text("give a time in the future, or none"))
    key = _ShareKey(
        sharer_id=work.actor.id,
        recipient_id=command.recipient.id,
        revision_id=await _revision_to_share(command, work),
        reservation_id=command.reservation_id,
    )
    await work.db.lock("shares", key.sharer_id, key.recipient_id)
    if ids := await work.db.values(sa.select(shares.c.id).where(key.active(work.now))):
        changed = shares.c.id.in_(ids) & shares.c.expires_at.is_distinct_from(command.expires_at)
        renew = shares.update().where(changed).values(expires_at=command.expires_at)
        await _write(work, renew, ShareRenewed)
    else:
        row = shares.insert().values(
            **dict(key),
            id=new_id(),
            sharer_name=work.actor.name,
            recipient_name=command.recipient.name,
            created_at=work.now,
            expires_at=command.expires_at,
        )
        ids = await _write(work, row, ShareCreated)
    return await work.db.one(Share, _described(work.now).where(shares.c.id == max(ids)))


async def _revision_to_share(command: CreateShare, work: Work) -> UUID | None:
    if not command.reservation_id:
        wanted = RevisionOf.model_validate(dict(command))
    elif saved := await reservations.lock(work, command.reservation_id):
        wanted = await work.db.one(RevisionOf, revisions.select().filter_by(id=saved))
    else:
        return None
    revision = await authorization.visible_revision(work, wanted)
    revision.require_sharer(work.actor)
    revision.readable_blob(work.actor, work.now)
    return revision.id


@feature.handles(RevokeShare)
async def revoke_share(command: RevokeShare, work: Work) -> Share:
    named = shares.c.id == command.share_id
    own = shares.select().where(named).filter_by(sharer_id=work.actor.id)
    if (key := await work.db.first(_ShareKey, own)) is None:
        raise NotFound(Text("You have made no share {share_id}.", share_id=command.share_id))
    await work.db.lock("shares", key.sharer_id, key.recipient_id)
    if await work.db.value(own.filter_by(revoked_at=None)):  # a repeat must not end a newer share
        revoke = shares.update().where(named | key.active(work.now))
        await _write(work, revoke.values(revoked_at=work.now), ShareRevoked)
    return await work.db.one(Share, _described(work.now).where(named))


@feature.handles(ListShares)
async def list_shares(query: ListShares, work: Work) -> Page[Share]:
    listed = _described(work.now)
    if query.received:
        holding = listed.selected_columns.state.in_(("pending", "ready"))
        listed = listed.where(shares.c.recipient_id == work.actor.id, holding)
    else:
        listed = listed.where(shares.c.sharer_id == work.actor.id)
    if query.artifact_id:
        listed = listed.where(revisions.c.artifact_id == query.artifact_id)
    return await work.db.page(Share, listed, shares.c.id, query.paging)


async def _write(
    work: Work,
    statement: sa.Insert | sa.Update,
    event: type[ShareCreated | ShareRenewed | ShareRevoked],
) -> list[UUID]:
    """Publishes `event` for each share that the statement writes, and returns their ids."""
    written = statement.returning(shares).cte()
    described = sa.select(
        written, written.c.id.label("share_id"), *revisions.c["artifact_id", "revision"]
    ).outerjoin_from(written, revisions, written.c.revision_id == revisions.c.id)
    rows = (await work.db.execute(described)).all()
    for row in rows:
        work.publish(event(**row._asdict()))
    return [row.id for row in rows]


def _described(now: datetime) -> sa.Select[*tuple[Any, ...]]:
    reserved = tables.reservations
    state = sa.case(
        (shares.c.revoked_at.is_not(None), "revoked"),
        (shares.c.expires_at <= now, "expired"),
        (shares.c.revision_id.is_(None), "pending"),
        (~revisions.c.shareable, "not_shareable"),
        else_=revision_state(now),
    )
    return sa.select(
        *shares.c["id", "reservation_id", "created_at", "expires_at", "revoked_at"],
        *revisions.c["artifact_id", "revision", "sha256"],
        sa.func.coalesce(revisions.c.file_name, reserved.c.file_name).label("file_name"),
        _party("sharer"),
        _party("recipient"),
        state.label("state"),
    ).select_from(
        shares.outerjoin(revisions).outerjoin(reserved, shares.c.reservation_id == reserved.c.id)
    )


def _party(side: str) -> sa.Label[Any]:
    id, name = shares.c[f"{side}_id"], shares.c[f"{side}_name"]
    return sa.func.json_build_object("id", id, "name", name).label(side)
