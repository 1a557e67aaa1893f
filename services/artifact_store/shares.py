"""One named account's right to read one revision."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from artifact_store import reading, reservations, tables
from artifact_store.listing import revision_state
from artifact_store.tables import revisions, shares
from counterfoil_contracts.artifact_store import (
    CreateShare,
    ListShares,
    RevisionOf,
    RevokeShare,
    Share,
)
from counterfoil_contracts.messages import Model
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


class _Terms(Model):
    """Who gives whom which file."""

    sharer_id: UUID
    recipient_id: UUID
    revision_id: UUID | None
    reservation_id: UUID | None

    def held(self, now: datetime) -> sa.ColumnElement[bool]:
        """The shares in force on these terms. The ledger may have several, each with its link."""
        return sa.and_(
            shares.c.sharer_id == self.sharer_id,
            shares.c.recipient_id == self.recipient_id,
            shares.c.revision_id == self.revision_id
            if self.revision_id
            else shares.c.reservation_id == self.reservation_id,
            reading.share_holds(now),
        )


@feature.handles(CreateShare)
async def create_share(command: CreateShare, work: Work) -> Share:
    if command.expires_at and command.expires_at <= work.now:
        raise InvalidRequest("expires_at has passed. Give a time in the future, or none.")
    terms = _Terms(
        sharer_id=work.actor.id,
        recipient_id=command.recipient.id,
        revision_id=await _revision_to_share(command, work),
        reservation_id=command.reservation_id,
    )
    await work.db.lock("shares", terms.sharer_id, terms.recipient_id)
    renew = shares.update().where(terms.held(work.now)).values(expires_at=command.expires_at)
    if not (ids := await work.db.values(renew.returning(shares.c.id))):
        row = shares.insert().values(
            **dict(terms),
            id=new_id(),
            sharer_name=work.actor.name,
            recipient_name=command.recipient.name,
            created_at=work.now,
            expires_at=command.expires_at,
        )
        ids = await work.db.values(row.returning(shares.c.id))
    return await work.db.one(Share, _described(work.now).where(shares.c.id == max(ids)))


async def _revision_to_share(command: CreateShare, work: Work) -> UUID | None:
    if not command.reservation_id:
        wanted = RevisionOf.model_validate(dict(command))
    elif saved := await reservations.lock(work, command.reservation_id):
        wanted = await work.db.one(RevisionOf, revisions.select().filter_by(id=saved))
    else:
        return None
    revision = await reading.known(work, wanted)
    revision.require_sharer(work.actor)
    revision.release(work.actor, work.now)
    return revision.id


@feature.handles(RevokeShare)
async def revoke_share(command: RevokeShare, work: Work) -> Share:
    named = shares.c.id == command.share_id
    own = shares.select().where(named).filter_by(sharer_id=work.actor.id)
    if (terms := await work.db.first(_Terms, own)) is None:
        raise NotFound(f"You have made no share {command.share_id}.")
    await work.db.lock("shares", terms.sharer_id, terms.recipient_id)
    if await work.db.value(own.filter_by(revoked_at=None)):  # a repeat spares a later share
        revoke = shares.update().where(named | terms.held(work.now))
        await work.db.execute(revoke.values(revoked_at=work.now))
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
