"""Which act a message asks for, and how surely it is meant for this skill."""

from dataclasses import replace
from typing import Literal

from counterfoil_skills import Fit, Request
from counterfoil_text.cues import agrees
from skills.expenses.claims.states import Action
from skills.expenses.context_keys import ExpenseContext
from skills.expenses.talk.message_parser import ExpenseMessage
from skills.expenses.talk.worksheet import Worksheet

Act = Action | Literal["draft", "batch", "pay_batch", "risks", "policy", "trace", "query"]

_ASKING: tuple[Act, ...] = ("risks", "policy", "trace", "query")


def wants(heard: ExpenseMessage, cue: str) -> bool:
    """As a request: "提交了吗" and "don't submit yet" ask for no submission."""
    note = heard.note if cue == "return" else heard.marked_note
    request = replace(heard, text=heard.text.removesuffix(note))
    return request.has(cue) and not request.has("negated", "asks")


def act_of(heard: ExpenseMessage, has_receipts: bool, sheet: Worksheet) -> Act:
    telling = heard.story and not heard.claim_nos
    pays = wants(heard, "pay_too") or (not telling and wants(heard, "pay"))
    if pays and not heard.has("makes_batch"):
        return "pay_batch" if heard.has("batch") else "pay"
    if not telling:
        actions: tuple[Act, ...] = ("withdraw", "return", "batch", "approve")
        for action in actions:
            if wants(heard, action):
                return action
        if wants(heard, "submit"):
            edits = heard.stated.keys() - {"category"} and heard.has("corrects")
            return "draft" if edits or has_receipts or sheet.unsaved else "submit"
    if heard.has("supposes"):
        return "policy"
    if heard.has("follows_up") and not has_receipts:
        return "query"
    if heard.whole_story or (heard.stated and heard.has("corrects") and not heard.has("asks")):
        return "draft"
    if heard.has("trace"):
        return "trace"
    if heard.has("risk") and not heard.story:
        return "risks"
    if heard.has("policy"):
        return "policy"
    if heard.has("asks") and not has_receipts:
        return "query"
    changes = heard.stated or has_receipts or heard.has("removes", "deletes_claim")
    named_only = heard.claim_nos and not changes
    return "query" if named_only else "draft"


def fit_of(act: Act, heard: ExpenseMessage, request: Request, sheet: Worksheet) -> Fit:
    if heard.has("ours"):
        return Fit.SURE
    stated, context = heard.stated, ExpenseContext.of(request)
    in_hand = bool(request.follows or context.claim_id or context.draft_claim_id)
    priced = "amount" in stated and "currency" in stated
    if heard.has("elsewhere"):
        return Fit.POSSIBLE if heard.story else Fit.NONE
    if act not in ("draft", *_ASKING) or wants(heard, "submit"):
        # A bare "approve" may be meant for what another skill has just proposed.
        return (
            Fit.NONE if request.previous_memory and not in_hand and agrees(heard.text) else Fit.SURE
        )
    # A hotel is also what the figures of another skill are about.
    spending = "category" in stated and stated["category"].value != "lodging"
    if act != "draft":
        if (act == "policy" and "category" in stated) or heard.has("my_spending"):
            return Fit.SURE
        return Fit.POSSIBLE if in_hand or spending or act == "risks" else Fit.NONE
    if heard.story or priced or (spending and "date" in stated):
        return Fit.SURE
    replies = stated or heard.has("removes", "drops", "deletes_claim", "negated")
    if in_hand and (replies or (sheet.unsaved and agrees(heard.text))):
        return Fit.SURE
    possible = stated.keys() & {"amount", "category"} or heard.has("deletes_claim")
    return Fit.POSSIBLE if possible else Fit.NONE
