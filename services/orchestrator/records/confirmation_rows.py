"""Confirmations as the ledger holds them, and who may decide one."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from pydantic import JsonValue

from counterfoil_contracts.access import role_lacked
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import NotConfirmed
from counterfoil_contracts.orchestrator.runs import Confirmation
from counterfoil_runtime.ledger import Db
from orchestrator.tables import confirmations, notifications, tool_calls


class ConfirmationRow(Confirmation):
    account_id: UUID
    tool_type: str
    arguments: JsonValue
    expected_version: int | None

    def may_be_approved_by(self, actor: Actor) -> bool:
        """Neither the requester nor the administrator who acted for them can be its approver."""
        if self.approver is None:
            return actor.id == self.account_id
        requesters = (self.account_id, self.acted_by and self.acted_by.id)
        return actor.id not in requesters and not role_lacked(actor, self.approver)

    def is_visible_to(self, actor: Actor) -> bool:
        took_part = actor.id in (self.account_id, self.decided_by and self.decided_by.id)
        return took_part or self.may_be_approved_by(actor)

    def refusal(self) -> NotConfirmed:
        """Why its call was not made. One is void without a call only if it is a duplicate."""
        if self.status == "void":
            return NotConfirmed(Text("The same request already waits for approval."))
        if self.status != "rejected":
            return NotConfirmed(Text("Nobody decided on it in time."))
        rejected = Text("You rejected it.")
        if self.decided_by and self.decided_by.id != self.account_id:
            rejected = Text("{name} rejected it.", name=self.decided_by.name)
        reason = self.note and Text("The reason: “{note}”", note=self.note)
        return NotConfirmed(Text.sentences([rejected, reason]))


def as_of(confirmation: Confirmation, now: datetime) -> Confirmation:
    """The job that marks confirmations as expired may not have seen this one yet."""
    lapsed = confirmation.status == "pending" and confirmation.expires_at <= now
    status = "expired" if lapsed else confirmation.status
    return Confirmation(**dict(confirmation) | {"status": status})


async def pending(db: Db, run_id: UUID) -> list[ConfirmationRow]:
    waiting = confirmations.select().filter_by(run_id=run_id, status="pending")
    return await db.all(ConfirmationRow, waiting.order_by("id"))


async def declined(db: Db, run_id: UUID) -> list[ConfirmationRow]:
    """Those that have ended without their call."""
    called = tool_calls.select().filter_by(confirmation_id=confirmations.c.id).exists()
    ended = confirmations.select().filter_by(run_id=run_id)
    ended = ended.where(confirmations.c.status != "pending", ~called)
    return await db.all(ConfirmationRow, ended.order_by("id"))


async def withdraw_notices(db: Db, settled: Iterable[Confirmation]) -> None:
    """Or every approver's inbox would keep asking for what has been decided."""
    for asked in settled:
        asking = notifications.delete().filter_by(run_id=asked.run_id, kind="confirmation")
        await db.execute(asking.filter_by(link=asked.url))
