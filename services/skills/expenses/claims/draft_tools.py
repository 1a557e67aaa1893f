"""The tools that make and change a draft."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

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
from counterfoil_skills import Call, Tool, new_id
from skills.expenses.claims import rows, steps
from skills.expenses.claims.sums import currency_of, total_in
from skills.expenses.receipts import rows as receipt_rows
from skills.expenses.settings import policy
from skills.expenses.tables import attachments, claim_numbers, claims
from skills.expenses.replies import say, tell_last_step


def _sums(lines: Sequence[Line]) -> dict[str, object]:
    currency = currency_of(lines, policy().currency)
    return {"currency": currency, "total": total_in(currency, lines)}


async def _create(draft: NewDraft, call: Call) -> Claim:
    year = call.now.astimezone(call.run.zone).year
    counted = insert(claim_numbers).values(year=year, last=1)
    counted = counted.on_conflict_do_update(
        index_elements=["year"], set_={"last": claim_numbers.c.last + 1}
    )
    number = await call.db.value(counted.returning(claim_numbers.c.last))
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
    return await steps.shown(claim, call, call.db)


async def _update(change: DraftChange, call: Call) -> Claim:
    db = call.db
    claim = await steps.ready_for("update", change, call)
    await rows.write_lines(db, claim.claim_id, change.lines)
    claim = await steps.take("update", claim, call, "", **_sums(change.lines))
    return await steps.shown(claim, call, db)


async def _attach(link: ClaimReceipt, call: Call) -> Claim:
    db, language = call.db, call.run.language
    claim = await steps.ready_for("attach", link, call)
    receipt = await receipt_rows.already_read(db, link.attachment_id, call.actor, language)
    new = insert(attachments).values(dict(link)).on_conflict_do_nothing()
    if await db.value(new.returning(sa.true())):
        claim = await steps.take("attach", claim, call, receipt.file.file_name)
    whole = await steps.shown(claim, call, db)
    if len(whole.receipts) > MAX_RECEIPTS:
        raise TooLarge(say("too_many_receipts", language, most=MAX_RECEIPTS))
    return whole


async def _detach(link: ClaimReceipt, call: Call) -> Claim:
    db = call.db
    claim = await steps.ready_for("update", link, call)
    if not await db.value(attachments.delete().filter_by(**dict(link)).returning(sa.true())):
        raise NotFound(say("no_receipt", call.run.language, id=link.attachment_id))
    return await steps.shown(await steps.take("update", claim, call), call, db)


create_draft = Tool(
    name="create_expense_claim_draft",
    description=(
        "Makes a draft claim for the caller. Give only figures that the person or a receipt gave."
    ),
    level="draft_write",
    arguments=NewDraft,
    output=Claim,
    run=_create,
    reply=tell_last_step,
)
update_draft = Tool(
    name="update_expense_claim_draft",
    description="Replaces the lines of the caller's draft or returned claim.",
    level="draft_write",
    arguments=DraftChange,
    output=Claim,
    run=_update,
    reply=tell_last_step,
)
attach_receipt = Tool(
    name="attach_receipt",
    description=(
        "Attaches a receipt that read_receipt has read to the caller's draft. It changes no figure."
    ),
    level="draft_write",
    arguments=ClaimReceipt,
    output=Claim,
    run=_attach,
    reply=tell_last_step,
)
detach_receipt = Tool(
    name="detach_receipt",
    description="Takes a receipt off the caller's draft. The file is kept.",
    level="draft_write",
    arguments=ClaimReceipt,
    output=Claim,
    run=_detach,
    reply=tell_last_step,
)
