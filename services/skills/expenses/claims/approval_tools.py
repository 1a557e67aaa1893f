"""The steps from submission to payment. Each but a withdrawal waits for a person."""

from collections.abc import Awaitable, Callable
from functools import partial

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimAction,
    DuplicateReceipt,
    PolicyBlocks,
)
from counterfoil_skills import Call, Proposal, SkillContext, Tool
from skills.expenses.claims import rows, steps
from skills.expenses.claims.states import STEPS, Action
from skills.expenses.receipts.identity import keys_of
from skills.expenses.receipts.rows import attached_to
from skills.expenses.tables import holds
from skills.expenses.replies import (
    about,
    bullets,
    named,
    particulars,
    say,
    tell_last_step,
)


def _refuse_if_blocked(claim: Claim, language: Language) -> None:
    if blocks := [flag for flag in claim.risk_flags if flag.level == "block"]:
        kind = DuplicateReceipt if blocks[0].code == "duplicate_receipt" else PolicyBlocks
        detail = say("blocked", language, **named(claim, language))
        flags = [flag.model_dump(mode="json") for flag in blocks]
        raise kind(detail + bullets(flag.detail for flag in blocks), risk_flags=flags)


async def _propose(action: Action, asked: ClaimAction, turn: SkillContext) -> Proposal:
    language = turn.run.language
    head = await rows.summary(turn.reads, asked.claim_id, turn.actor, language)
    steps.permit(action, head, turn.actor, language)
    claim = await steps.checked(head, turn, turn.reads)
    if action == "submit":
        _refuse_if_blocked(claim, language)
    summary = say(f"confirm_{action}", language, **named(claim, language))
    summary += say("confirm_note", language, note=asked.note) if asked.note else ""
    shown = about(claim, "", language).model_copy(update={"suggested_actions": ()})
    return Proposal(
        Text.verbatim(summary + particulars(claim, language)), claim.version, shown=shown
    )


async def _submit(asked: ClaimAction, call: Call) -> Claim:
    db, language = call.db, call.run.language
    head = await steps.ready_for("submit", asked, call)
    _refuse_if_blocked(await steps.shown(head, call, db), language)
    receipts = await attached_to(db, head.claim_id)
    # In one order, so that two submissions can't each wait for the other's key.
    for key in sorted({key for receipt in receipts for key in keys_of(receipt)}):
        hold = insert(holds).values(key=key, claim_id=head.claim_id).on_conflict_do_nothing()
        if not await db.value(hold.returning(sa.true())):
            raise DuplicateReceipt(say("just_claimed", language))
    return await steps.shown(await steps.take("submit", head, call, asked.note), call, db)


async def _decide(action: Action, asked: ClaimAction, call: Call) -> Claim:
    db = call.db
    claim = await steps.ready_for(action, asked, call)
    if action in ("withdraw", "return"):
        await db.execute(holds.delete().filter_by(claim_id=claim.claim_id))
    approver = {"approver_id": call.actor.id if action == "approve" else None}
    claim = await steps.take(
        action, claim, call, asked.note, **({} if action == "pay" else approver)
    )
    return await steps.shown(claim, call, db)


def _risky(
    action: Action,
    name: str,
    description: str,
    run: Callable[[ClaimAction, Call], Awaitable[Claim]] | None = None,
) -> Tool[ClaimAction, Claim]:
    return Tool(
        name=name,
        description=description,
        level="approval_required",
        arguments=ClaimAction,
        output=Claim,
        run=run or partial(_decide, action),
        role="finance" if STEPS[action].by_finance else None,
        reply=tell_last_step,
        propose=partial(_propose, action),
    )


TOOLS: dict[Action, Tool[ClaimAction, Claim]] = {
    "submit": _risky(
        "submit", "submit_expense_claim", "Sends the caller's draft to finance.", _submit
    ),
    "withdraw": Tool(
        name="withdraw_expense_claim",
        description="Makes the caller's submitted claim a draft again, and frees its receipts.",
        level="draft_write",
        arguments=ClaimAction,
        output=Claim,
        run=partial(_decide, "withdraw"),
        reply=tell_last_step,
    ),
    "approve": _risky(
        "approve", "approve_expense_claim", "Approves another person's submitted claim."
    ),
    "return": _risky(
        "return", "return_expense_claim", "Returns a claim to its owner, with the reason as `note`."
    ),
    "pay": _risky(
        "pay", "record_expense_payment", "Records that an approved claim was paid. No money moves."
    ),
}
