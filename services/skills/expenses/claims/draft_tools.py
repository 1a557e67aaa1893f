"""The tools that create and change a draft."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.expenses import (
    MAX_RECEIPTS,
    Claim,
    ClaimReceipt,
    ClaimSummary,
    DraftChange,
    Line,
    NewDraft,
)
from counterfoil_contracts.refusals import NotFound, TooLarge
from counterfoil_skills import Call, new_id, tool
from skills.expenses.claims import rows, steps
from skills.expenses.claims.sums import currency_of, total_in, value_in
from skills.expenses.receipts import rows as receipt_rows
from skills.expenses.replies import (
    step_reply,
)
from skills.expenses.settings import policy
from skills.expenses.tables import attachments, claim_numbers, claims


def _sums(lines: Sequence[Line]) -> dict[str, object]:
    currency = currency_of(lines, policy().currency)
    unrated = [
        {"currency": line.currency, "total": f"{line.amount:.2f}"}
        for line in lines
        if value_in(currency, line) is None
    ]
    return {"currency": currency, "total": total_in(currency, lines), "unrated": unrated}


@tool(level="draft_write", reply=step_reply)
async def create_expense_claim_draft(draft: NewDraft, call: Call) -> Claim:
    """Makes a draft claim for the caller. Give only figures that the person or a receipt gave."""
    year = call.now.astimezone(call.run.zone).year
    counter = insert(claim_numbers).values(year=year, last=1)
    counter = counter.on_conflict_do_update(
        index_elements=["year"], set_={"last": claim_numbers.c.last + 1}
    )
    number = await call.db.value(counter.returning(claim_numbers.c.last))
    row = claims.insert().values(
        claim_id=new_id(),
        claim_no=f"EXP-{year}-{number:05}",
        status="draft",
        version=1,
        owner_id=call.actor.id,
        owner_name=call.actor.name,
        updated_at=call.now,
        **_sums(draft.lines),
    )
    claim = await call.db.one(ClaimSummary, row.returning(claims))
    await rows.write_lines(call.db, claim.claim_id, draft.lines)
    await steps.record("create", None, claim, call)
    return await steps.as_output(claim, call, call.db)


@tool(level="draft_write", reply=step_reply)
async def update_expense_claim_draft(change: DraftChange, call: Call) -> Claim:
    """Replaces the lines of the caller's draft or returned claim."""
    db = call.db
    claim = await steps.lock_for("update", change, call)
    await rows.write_lines(db, claim.claim_id, change.lines)
    claim = await steps.take("update", claim, call, "", **_sums(change.lines))
    return await steps.as_output(claim, call, db)


@tool(level="draft_write", reply=step_reply)
async def attach_receipt(link: ClaimReceipt, call: Call) -> Claim:
    """Attaches a receipt that read_receipt has read to the caller's draft.

    It changes no figure.
    """
    db = call.db
    claim = await steps.lock_for("attach", link, call)
    receipt = await receipt_rows.already_read(db, link.attachment_id, call.actor)
    new = insert(attachments).values(dict(link)).on_conflict_do_nothing()
    if await db.value(new.returning(sa.true())):
        claim = await steps.take("attach", claim, call, receipt.file.file_name)
    output = await steps.as_output(claim, call, db)
    if len(output.receipts) > MAX_RECEIPTS:
        raise TooLarge(
            Text("A claim may have {most} receipts. Put the rest on another.", most=MAX_RECEIPTS)
        )
    return output


@tool(level="draft_write", reply=step_reply)
async def detach_receipt(link: ClaimReceipt, call: Call) -> Claim:
    """Takes a receipt off the caller's draft. The file is kept."""
    db = call.db
    claim = await steps.lock_for("update", link, call)
    if not await db.value(attachments.delete().filter_by(**dict(link)).returning(sa.true())):
        raise NotFound(receipt_rows.no_such_receipt(link.attachment_id))
    return await steps.as_output(await steps.take("update", claim, call), call, db)
