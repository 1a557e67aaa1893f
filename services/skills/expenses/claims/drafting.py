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
from counterfoil_runtime.clock import new_id
from orchestrator.tool import Call, Tool
from skills.expenses.claims import rows, steps
from skills.expenses.claims.sums import currency_of, total_in
from skills.expenses.receipts import rows as receipt_rows
from skills.expenses.settings import policy
from skills.expenses.tables import attachments, claim_numbers, claims
from skills.expenses.wording import say, tell_last_step


def _sums(lines: Sequence[Line]) -> dict[str, object]:
    currency = currency_of(lines, policy().currency)
    return {"currency": currency, "total": total_in(currency, lines)}


async def _create(draft: NewDraft, call: Call) -> Claim:
    work = call.work
    year = work.now.astimezone(call.turn.zone).year
    counted = insert(claim_numbers).values(year=year, last=1)
    counted = counted.on_conflict_do_update(
        index_elements=["year"], set_={"last": claim_numbers.c.last + 1}
    )
    number = await work.db.value(counted.returning(claim_numbers.c.last))
    row = claims.insert().values(
        claim_id=new_id(),
        claim_no=f"EXP-{year}-{number:05}",
        status="draft",
        version=1,
        owner_id=call.actor.id,
        owner_name=call.actor.name,
        updated_at=work.now,
        **_sums(draft.lines),
    )
    claim = await work.db.one(ClaimSummary, row.returning(claims))
    await rows.write_lines(work.db, claim.claim_id, draft.lines)
    await steps.record("create", None, claim, call)
    return await steps.shown(claim, call, work.db)


async def _update(change: DraftChange, call: Call) -> Claim:
    db = call.work.db
    claim = await steps.ready_for("update", change, call)
    await rows.write_lines(db, claim.claim_id, change.lines)
    claim = await steps.take("update", claim, call, "", **_sums(change.lines))
    return await steps.shown(claim, call, db)


async def _attach(link: ClaimReceipt, call: Call) -> Claim:
    db, language = call.work.db, call.turn.language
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
    db = call.work.db
    claim = await steps.ready_for("update", link, call)
    if not await db.value(attachments.delete().filter_by(**dict(link)).returning(sa.true())):
        raise NotFound(say("no_receipt", call.turn.language, id=link.attachment_id))
    return await steps.shown(await steps.take("update", claim, call), call, db)


create_draft = Tool(
    "create_expense_claim_draft",
    "Makes a draft claim for the caller. Give only figures that the person or a receipt gave.",
    "draft_write",
    NewDraft,
    Claim,
    _create,
    tell=tell_last_step,
)
update_draft = Tool(
    "update_expense_claim_draft",
    "Replaces the lines of the caller's draft or returned claim.",
    "draft_write",
    DraftChange,
    Claim,
    _update,
    tell=tell_last_step,
)
attach_receipt = Tool(
    "attach_receipt",
    "Attaches a receipt that read_receipt has read to the caller's draft. It changes no figure.",
    "draft_write",
    ClaimReceipt,
    Claim,
    _attach,
    tell=tell_last_step,
)
detach_receipt = Tool(
    "detach_receipt",
    "Takes a receipt off the caller's draft. The file is kept.",
    "draft_write",
    ClaimReceipt,
    Claim,
    _detach,
    tell=tell_last_step,
)
