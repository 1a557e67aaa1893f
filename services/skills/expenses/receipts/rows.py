"""Receipts as the ledger has them."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.expenses import ExpenseReceipt, ReceiptFigures
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import Db
from skills.expenses.tables import attachments, receipts
from skills.expenses.replies import say


class ReceiptRow(Model):
    attachment_id: UUID
    owner_id: UUID
    file: File
    figures: ReceiptFigures | None

    def receipt(self) -> ExpenseReceipt:
        figures = dict(self.figures or ReceiptFigures())
        return ExpenseReceipt(attachment_id=self.attachment_id, file=self.file, **figures)


async def owned(db: Db, ids: Sequence[UUID], actor: Actor) -> list[ReceiptRow]:
    """None for whoever only acts for the account."""
    if actor.acted_by:
        return []
    wanted = receipts.select().filter_by(owner_id=actor.id).order_by(receipts.c.attachment_id)
    return await db.all(ReceiptRow, wanted.where(receipts.c.attachment_id.in_(ids)))


async def already_read(db: Db, id: UUID, actor: Actor, language: Language) -> ExpenseReceipt:
    """An unread one could slip past the check for duplicates."""
    for row in await owned(db, [id], actor):
        if row.figures:
            return row.receipt()
    raise NotFound(say("no_receipt", language, id=id))


async def attached_to(db: Db, claim_id: UUID) -> list[ExpenseReceipt]:
    wanted = sa.select(receipts).join(attachments).where(attachments.c.claim_id == claim_id)
    found = await db.all(ReceiptRow, wanted.order_by(receipts.c.attachment_id))
    return [row.receipt() for row in found]
