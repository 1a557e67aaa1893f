"""Decides which operation a message asks for, and how surely it is meant for this skill."""

from dataclasses import replace
from typing import Literal

from counterfoil_skills import Fit, Request
from counterfoil_text.cues import agrees
from skills.expenses.chat.message_parser import ExpenseMessage
from skills.expenses.chat.worksheet import Worksheet
from skills.expenses.claims.states import Action
from skills.expenses.context_keys import ExpenseContext

Operation = Action | Literal["draft", "batch", "pay_batch", "risks", "policy", "trace", "query"]

_QUESTIONS: tuple[Operation, ...] = ("risks", "policy", "trace", "query")


def wants(message: ExpenseMessage, cue: str) -> bool:
    """Whether the cue is a request. "提交了吗" and "don't submit yet" ask for no submission."""
    note = message.note if cue == "return" else message.marked_note
    request = replace(message, text=message.text.removesuffix(note))
    return request.has(cue) and not request.has("negated", "asks")


def operation_of(message: ExpenseMessage, has_receipts: bool, sheet: Worksheet) -> Operation:
    new_expense = message.has_expense and not message.claim_nos
    pays = wants(message, "pay_too") or (not new_expense and wants(message, "pay"))
    if pays and not message.has("makes_batch"):
        return "pay_batch" if message.has("batch") else "pay"
    if not new_expense:
        actions: tuple[Operation, ...] = ("withdraw", "return", "batch", "approve")
        for action in actions:
            if wants(message, action):
                return action
        if wants(message, "submit"):
            edits = message.stated.keys() - {"category"} and message.has("corrects")
            return "draft" if edits or has_receipts or sheet.unsaved else "submit"
    if message.has("supposes"):
        return "policy"
    if message.has("follows_up") and not has_receipts:
        return "query"
    if message.has_complete_expense or (
        message.stated and message.has("corrects") and not message.has("asks")
    ):
        return "draft"
    if message.has("trace"):
        return "trace"
    if message.has("risk") and not message.has_expense:
        return "risks"
    if message.has("policy"):
        return "policy"
    if message.has("asks") and not has_receipts:
        return "query"
    changes = message.stated or has_receipts or message.has("removes", "deletes_claim")
    named_only = message.claim_nos and not changes
    return "query" if named_only else "draft"


def fit_of(
    operation: Operation, message: ExpenseMessage, request: Request, sheet: Worksheet
) -> Fit:
    if message.has("ours"):
        return Fit.SURE
    stated, context = message.stated, ExpenseContext.of(request)
    has_claim = bool(request.follows or context.claim_id or context.draft_claim_id)
    priced = "amount" in stated and "currency" in stated
    if message.has("elsewhere"):
        return Fit.POSSIBLE if message.has_expense else Fit.NONE
    if operation not in ("draft", *_QUESTIONS) or wants(message, "submit"):
        # A bare "approve" may be meant for what another skill has just proposed.
        return (
            Fit.NONE
            if request.previous_memory and not has_claim and agrees(message.text)
            else Fit.SURE
        )
    # Lodging is weak evidence, since the hotel skill's questions mention hotels too.
    spending = "category" in stated and stated["category"].value != "lodging"
    if operation != "draft":
        if (operation == "policy" and "category" in stated) or message.has("my_spending"):
            return Fit.SURE
        return Fit.POSSIBLE if has_claim or spending or operation == "risks" else Fit.NONE
    if message.has_expense or priced or (spending and "date" in stated):
        return Fit.SURE
    replies = stated or message.has("removes", "drops", "deletes_claim", "negated")
    if has_claim and (replies or (sheet.unsaved and agrees(message.text))):
        return Fit.SURE
    possible = stated.keys() & {"amount", "category"} or message.has("deletes_claim")
    return Fit.POSSIBLE if possible else Fit.NONE
