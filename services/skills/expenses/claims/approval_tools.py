"""The tools that take a claim from submission to payment."""

from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimAction,
    DuplicateReceipt,
    PolicyBlocks,
)
from counterfoil_skills import Call, Proposal, SkillContext, Tool, tool
from skills.expenses.claims import rows, steps
from skills.expenses.claims.states import Action
from skills.expenses.receipts.identity import keys_of
from skills.expenses.receipts.rows import attached_to
from skills.expenses.replies import (
    bulleted,
    claim_params,
    reply_with,
    step_reply,
    with_details,
    with_note,
)
from skills.expenses.tables import holds


async def _propose(action: Action, request: ClaimAction, context: SkillContext) -> Proposal:
    head = await rows.summary(context.reads, request.claim_id, context.actor)
    steps.require_allowed(action, head, context.actor)
    claim = await steps.load_checked(head, context, context.reads)
    if action == "submit":
        _refuse_if_blocked(claim)
    params = claim_params(claim)
    summary = {
        "submit": Text("Submit {claim_no}, for {total}.", **params),
        "approve": Text("Approve {claim_no} of {owner}, for {total}.", **params),
        "return": Text("Return {claim_no}, for {total}, to {owner}.", **params),
        "pay": Text("Record that {total} was paid to {owner} for {claim_no}.", **params),
    }[action]
    shown = reply_with(claim, Text.verbatim("")).model_copy(update={"suggested_actions": ()})
    return Proposal(with_details(with_note(summary, request.note), claim), claim.version, shown)


@tool(
    level="approval_required",
    propose=partial(_propose, "submit"),
    reply=step_reply,
)
async def submit_expense_claim(request: ClaimAction, call: Call) -> Claim:
    """Sends the caller's draft to finance."""
    claim = await steps.lock_for("submit", request, call)
    _refuse_if_blocked(await steps.as_output(claim, call, call.db))
    receipts = await attached_to(call.db, claim.claim_id)
    # Sorted, so that two submissions can't deadlock on each other's keys.
    for key in sorted({key for receipt in receipts for key in keys_of(receipt)}):
        hold = insert(holds).values(key=key, claim_id=claim.claim_id).on_conflict_do_nothing()
        if not await call.db.value(hold.returning(sa.true())):
            raise DuplicateReceipt(
                Text(
                    "One of these receipts has just been submitted with another claim. Take it "
                    "off this one."
                )
            )
    claim = await steps.take("submit", claim, call, request.note)
    return await steps.as_output(claim, call, call.db)


@tool(level="draft_write", reply=step_reply)
async def withdraw_expense_claim(request: ClaimAction, call: Call) -> Claim:
    """Makes the caller's submitted claim a draft again, and frees its receipts."""
    return await _decide("withdraw", request, call)


@tool(
    level="approval_required",
    role="finance",
    propose=partial(_propose, "approve"),
    reply=step_reply,
)
async def approve_expense_claim(request: ClaimAction, call: Call) -> Claim:
    """Approves another person's submitted claim."""
    return await _decide("approve", request, call, approver_id=call.actor.id)


@tool(
    level="approval_required",
    role="finance",
    propose=partial(_propose, "return"),
    reply=step_reply,
)
async def return_expense_claim(request: ClaimAction, call: Call) -> Claim:
    """Returns a claim to its owner, with the reason as `note`."""
    return await _decide("return", request, call, approver_id=None)


@tool(
    level="approval_required",
    role="finance",
    propose=partial(_propose, "pay"),
    reply=step_reply,
)
async def record_expense_payment(request: ClaimAction, call: Call) -> Claim:
    """Records that an approved claim was paid. No money moves."""
    return await _decide("pay", request, call)


BY_ACTION: dict[Action, Tool[ClaimAction, Claim]] = {
    "submit": submit_expense_claim,
    "withdraw": withdraw_expense_claim,
    "approve": approve_expense_claim,
    "return": return_expense_claim,
    "pay": record_expense_payment,
}


async def _decide(action: Action, request: ClaimAction, call: Call, **columns: Any) -> Claim:
    claim = await steps.lock_for(action, request, call)
    if action in ("withdraw", "return"):
        await call.db.execute(holds.delete().filter_by(claim_id=claim.claim_id))
    claim = await steps.take(action, claim, call, request.note, **columns)
    return await steps.as_output(claim, call, call.db)


def _refuse_if_blocked(claim: Claim) -> None:
    if blocks := [flag for flag in claim.risk_flags if flag.level == "block"]:
        kind = DuplicateReceipt if blocks[0].code == "duplicate_receipt" else PolicyBlocks
        heading = Text("{claim_no} can't be submitted:", claim_no=claim.claim_no)
        flags = [flag.model_dump(mode="json") for flag in blocks]
        raise kind(bulleted(heading, (flag.detail for flag in blocks)), risk_flags=flags)
