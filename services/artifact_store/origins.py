"""What revisions were made from, and what happens when an owner takes that back."""

from collections.abc import Iterable
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from artifact_store import keeping
from artifact_store.tables import dependencies, origins, revisions
from counterfoil_contracts.artifact_store import (
    Origin,
    Withdrawn,
    WithdrawOrigins,
)
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()


async def refuse_withdrawn(db: Db, made_from: Iterable[Origin]) -> None:
    """A first look without a lock, so that erased data isn't stored again only to be refused."""
    wanted = sa.tuple_(origins.c.issuer, origins.c.receipt_id).in_(_receipts(made_from))
    _refuse(await db.value(sa.select(sa.func.max(origins.c.withdrawn_for)).where(wanted)))


async def depend(db: Db, revision_id: UUID, made_from: Iterable[Origin]) -> None:
    """Refuses a withdrawn origin, and holds the others so that none is withdrawn unnoticed."""
    receipts = _receipts(made_from)
    _refuse(await _lock(db, receipts))
    rows = [
        {"issuer": issuer, "receipt_id": id, "revision_id": revision_id} for issuer, id in receipts
    ]
    await db.execute(dependencies.insert(), rows)


@feature.handles(WithdrawOrigins)
async def withdraw_origins(command: WithdrawOrigins, work: Work) -> Done:
    if not command.receipt_ids:
        return Done()
    receipts = {(work.sender, receipt_id) for receipt_id in command.receipt_ids}
    await _lock(work.db, receipts, withdraw_for=command.reason)
    dependent = revisions.c.id.in_(
        sa.select(dependencies.c.revision_id).where(
            sa.tuple_(dependencies.c.issuer, dependencies.c.receipt_id).in_(receipts)
        )
    )
    withdraw = revisions.update().where(dependent, revisions.c.key.is_not(None))
    await work.db.execute(withdraw.values(withdrawn_for=command.reason))
    if command.reason == "erasure":
        await keeping.let_go(work, dependent)
    return Done()


def _receipts(made_from: Iterable[Origin]) -> set[tuple[str, str]]:
    return {(origin.issuer, origin.receipt_id) for origin in made_from}


def _refuse(reason: str | None) -> None:
    if reason:
        raise Withdrawn(
            f"Data that this file was made from was withdrawn ({reason}). Make it anew."
        )


async def _lock(
    db: Db, receipts: set[tuple[str, str]], withdraw_for: str | None = None
) -> str | None:
    """Locks the receipts' rows, in one order for everyone. Says why any of them is withdrawn."""
    rows = insert(origins).values([(*receipt, withdraw_for) for receipt in sorted(receipts)])
    reason = sa.func.coalesce(rows.excluded.withdrawn_for, origins.c.withdrawn_for)
    upsert = rows.on_conflict_do_update(origins.primary_key, set_={"withdrawn_for": reason})
    return next(filter(None, await db.values(upsert.returning(origins.c.withdrawn_for))), None)
