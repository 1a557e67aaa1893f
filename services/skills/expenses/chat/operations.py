"""Answers a request to take a claim's next step, or to export or pay a batch."""

import re
from typing import cast

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.expenses import (
    BatchPayment,
    ClaimAction,
    ClaimFilter,
    ClaimSummary,
    WhichBatch,
)
from counterfoil_contracts.orchestrator.runs import SuggestedAction
from counterfoil_skills import AgentTurn, Reply
from skills.expenses.batches import tools as batches
from skills.expenses.chat.corrections import AmbiguousMessage
from skills.expenses.chat.current_claim import WHICH_CLAIM, claim_id_of, remember
from skills.expenses.chat.request_parser import ExpenseRequest
from skills.expenses.chat.worksheet import Worksheet
from skills.expenses.claims.approval_tools import BY_ACTION
from skills.expenses.claims.queries import list_expense_claims
from skills.expenses.claims.states import TRANSITIONS, Action
from skills.expenses.replies import (
    bulleted,
    describe_claim,
    step_reply,
)

_WHICH_BATCH = Text("Which batch? Name it by its number.")


async def take_step(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    action = cast(Action, parsed.operation)
    claim_id = await claim_id_of(parsed, turn)
    if claim_id is None or (TRANSITIONS[action].by_finance and not parsed.message.claim_nos):
        # An approver goes through many claims: a person's name outweighs the remembered claim.
        candidates = await _candidates(action, turn)
        text = parsed.message.text.lower()
        by_name = [claim for claim in candidates if _mentions(text, claim.owner_name.lower())]
        if TRANSITIONS[action].by_finance and not by_name and parsed.message.has("someones"):
            return _ask_which(candidates, parsed)
        if claim_id is None or (by_name and all(c.claim_id != claim_id for c in by_name)):
            if len(meant := by_name or candidates) != 1:
                return _ask_which(meant, parsed)
            claim_id = meant[0].claim_id
    if claim_id != parsed.sheet.claim_id and not parsed.sheet.unsaved:
        remember(Worksheet(claim_id=claim_id), turn)
    note = parsed.message.note if action == "return" else parsed.message.marked_note
    claim = await turn.call(BY_ACTION[action], ClaimAction(claim_id=claim_id, note=note))
    return step_reply(claim)


async def _candidates(action: Action, turn: AgentTurn) -> list[ClaimSummary]:
    transition = TRANSITIONS[action]
    found: list[ClaimSummary] = []
    for status in transition.before:
        wanted = ClaimFilter(status=status, everyone=transition.by_finance)
        found += (await turn.call(list_expense_claims, wanted)).latest
    return [
        claim for claim in found if not transition.not_by_owner or claim.owner_id != turn.actor.id
    ]


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", text))


def _ask_which(candidates: list[ClaimSummary], parsed: ExpenseRequest) -> Reply:
    if not candidates:
        return Reply(
            answer=Text("There is no claim that this could be done with."), status="blocked"
        )
    choices = (
        SuggestedAction(
            label=Text.verbatim(claim.claim_no),
            message=Text.verbatim(f"{claim.claim_no} {parsed.message.text[:300]}"),
        )
        for claim in candidates
    )
    answer = bulleted(WHICH_CLAIM, map(describe_claim, candidates))
    return Reply(answer=answer, suggested_actions=tuple(choices), status="blocked")


async def export_batch(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    if parsed.message.batch_no is None and parsed.message.has("earlier_batch"):
        raise AmbiguousMessage(_WHICH_BATCH)
    batch_no = parsed.message.batch_no or (await turn.call(batches.create_expense_batch)).batch_no
    exported = await turn.call(batches.export_expense_batch, WhichBatch(batch_no=batch_no))
    return batches.batch_reply(exported)


async def pay_batch(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    if parsed.message.batch_no is None:
        raise AmbiguousMessage(_WHICH_BATCH)
    payment = BatchPayment(batch_no=parsed.message.batch_no, note=parsed.message.marked_note)
    return batches.batch_reply(await turn.call(batches.record_expense_batch_payment, payment))
