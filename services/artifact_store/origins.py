"""Records the receipts that revisions were made from, and handles their withdrawal."""

from collections.abc import Iterable
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from artifact_store import retention
from artifact_store.access import WITHDRAWAL_REASONS
from artifact_store.tables import artifacts, dependencies, origins, revisions
from counterfoil_contracts.artifact_store import (
    Origin,
    RevisionWithdrawn,
    WithdrawalReason,
    Withdrawn,
    WithdrawOrigins,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()


async def refuse_withdrawn(db: Db, made_from: Iterable[Origin]) -> None:
    """An early check without a lock, so that erased data isn't stored only to be refused."""
    wanted = sa.tuple_(origins.c.issuer, origins.c.receipt_id).in_(_receipts(made_from))
    _refuse(await db.value(sa.select(sa.func.max(origins.c.withdrawn_for)).where(wanted)))


async def depend(db: Db, revision_id: UUID, made_from: Iterable[Origin]) -> None:
    """Refuses a withdrawn origin, and locks the others against a concurrent withdrawal."""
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
    withdraw = (
        revisions.update()
        .where(dependent, revisions.c.key.is_not(None), revisions.c.artifact_id == artifacts.c.id)
        .where(revisions.c.withdrawn_for.is_distinct_from(command.reason))
        .values(withdrawn_for=command.reason)
        .returning(*revisions.c["artifact_id", "revision"], artifacts.c.owner_id)
    )
    for row in await work.db.execute(withdraw):
        work.publish(RevisionWithdrawn(**row._asdict(), reason=command.reason))
    if command.reason == "erasure":
        await retention.delete_bytes(work, dependent)
    return Done()


def _receipts(made_from: Iterable[Origin]) -> set[tuple[str, str]]:
    return {(origin.issuer, origin.receipt_id) for origin in made_from}


def _refuse(reason: WithdrawalReason | None) -> None:
    if reason:
        raise Withdrawn(
            Text(
                "Data that this file was made from was withdrawn ({reason}). Make it anew.",
                reason=WITHDRAWAL_REASONS[reason],
            )
        )


async def _lock(
    db: Db, receipts: set[tuple[str, str]], withdraw_for: WithdrawalReason | None = None
) -> WithdrawalReason | None:
    """Locks the receipts' rows in sorted order. Returns the reason if any is withdrawn."""
    rows = insert(origins).values([(*receipt, withdraw_for) for receipt in sorted(receipts)])
    reason = sa.func.coalesce(rows.excluded.withdrawn_for, origins.c.withdrawn_for)
    upsert = rows.on_conflict_do_update(origins.primary_key, set_={"withdrawn_for": reason})
    return next(filter(None, await db.values(upsert.returning(origins.c.withdrawn_for))), None)
