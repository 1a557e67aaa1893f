"""The answer to a request for a claim's next step, or for a batch."""

import re
from typing import cast

from counterfoil_contracts.orchestrator.expenses import (
    BatchPayment,
    ClaimAction,
    ClaimFilter,
    ClaimSummary,
    Nothing,
    WhichBatch,
)
from counterfoil_contracts.orchestrator.runs import SuggestedAction
from counterfoil_skills import AgentTurn, Reply
from skills.expenses.batches import keeping as batches
from skills.expenses.claims.approval_tools import TOOLS
from skills.expenses.claims.queries import list_some
from skills.expenses.claims.states import TRANSITIONS, Action
from skills.expenses.chat.current_claim import claim_id_of, remember
from skills.expenses.chat.request_parser import ExpenseRequest
from skills.expenses.chat.worksheet import Worksheet
from skills.expenses.replies import bullets, named, say, tell_last_step


async def step(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    action, language = cast(Action, parsed.operation), turn.run.language
    claim_id = await claim_id_of(parsed, turn)
    if claim_id is None or (TRANSITIONS[action].by_finance and not parsed.message.claim_nos):
        # An approver goes through many claims: a person's name outweighs the one in hand.
        candidates = await _candidates(action, turn)
        text = parsed.message.text.lower()
        by_name = [claim for claim in candidates if _mentions(text, claim.owner_name.lower())]
        if TRANSITIONS[action].by_finance and not by_name and parsed.message.has("someones"):
            return _which(candidates, parsed, turn)
        if claim_id is None or (by_name and all(c.claim_id != claim_id for c in by_name)):
            if len(meant := by_name or candidates) != 1:
                return _which(meant, parsed, turn)
            claim_id = meant[0].claim_id
    if claim_id != parsed.sheet.claim_id and not parsed.sheet.unsaved:
        remember(Worksheet(claim_id=claim_id), turn)
    note = parsed.message.note if action == "return" else parsed.message.marked_note
    claim = await turn.call(TOOLS[action], ClaimAction(claim_id=claim_id, note=note))
    return tell_last_step(claim, language)


async def _candidates(action: Action, turn: AgentTurn) -> list[ClaimSummary]:
    step = TRANSITIONS[action]
    found: list[ClaimSummary] = []
    for status in step.before:
        wanted = ClaimFilter(status=status, everyone=step.by_finance)
        found += (await turn.call(list_some, wanted)).latest
    return [claim for claim in found if not step.needs_another or claim.owner_id != turn.actor.id]


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", text))


def _which(candidates: list[ClaimSummary], parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    language = turn.run.language
    listed = bullets(say("claim_row", language, **named(claim, language)) for claim in candidates)
    again = (
        SuggestedAction(label=claim.claim_no, message=f"{claim.claim_no} {asked.heard.text[:300]}")
        for claim in candidates
    )
    answer = say("which_claim" if candidates else "none_to_act_on", language) + listed
    return Reply(answer=answer, suggested_actions=tuple(again), status="blocked")


async def export(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    if parsed.message.batch_no is None and parsed.message.has("earlier_batch"):
        return Reply(answer=say("which_batch", turn.run.language), status="blocked")
    batch_no = parsed.message.batch_no or (await turn.call(batches.create_batch, Nothing())).batch_no
    exported = await turn.call(batches.export_batch, WhichBatch(batch_no=batch_no))
    return batches.tell_batch(exported, turn.run.language)


async def pay_batch(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    if parsed.message.batch_no is None:
        return Reply(answer=say("which_batch", turn.run.language), status="blocked")
    payment = BatchPayment(batch_no=parsed.message.batch_no, note=parsed.message.marked_note)
    return batches.tell_batch(await turn.call(batches.pay_batch, payment), turn.run.language)
