"""What a message asks of this skill, and the riskiest tool that it would take."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from counterfoil_contracts.orchestrator.expenses import ExpenseReceipt
from counterfoil_contracts.orchestrator.runs import Intent, Json
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_skills import Attachment, Fit, ParsedMessage, Request, Tool
from skills.expenses.batches.keeping import export_batch, pay_batch
from skills.expenses.claims import deciding, drafting, finding, risks
from skills.expenses.context_keys import ExpenseContext
from skills.expenses.settings import company_currency
from skills.expenses.talk import review
from skills.expenses.talk.acts import Act, act_of, fit_of, wants
from skills.expenses.talk.correcting import Unclear
from skills.expenses.talk.message_parser import ExpenseMessage, parse_message
from skills.expenses.talk.revising import Papers, Revision, revise
from skills.expenses.talk.worksheet import Worksheet

_ACTS: dict[Act, tuple[Intent, Tool[Any, Any]]] = {
    **{action: ("operate", tool) for action, tool in deciding.TOOLS.items()},
    "batch": ("operate", export_batch),
    "pay_batch": ("operate", pay_batch),
    "risks": ("risk_check", risks.check_risks),
    "policy": ("explain", finding.get_policy),
    "trace": ("explain", finding.get_one),
    "query": ("query", finding.list_some),
}


class AttachedReceipt(Attachment):
    receipt: ExpenseReceipt


@dataclass(frozen=True, kw_only=True)
class Asked(ParsedMessage):
    act: Act
    heard: ExpenseMessage
    home: str
    sheet: Worksheet
    receipts: tuple[ExpenseReceipt, ...]
    submits: bool = False
    """After the draft is saved."""


def parse(request: Request) -> Asked:
    home = company_currency()
    heard, sheet = parse_message(request.message, request.today, home), Worksheet(**request.memory)
    receipts = tuple(a.receipt for a in request.attachments if isinstance(a, AttachedReceipt))
    act = "draft" if request.review_action else act_of(heard, bool(receipts), sheet)
    known: dict[str, Any] = {"heard": heard, "home": home, "sheet": sheet, "receipts": receipts}
    fit = Fit.SURE if request.review_action or receipts else fit_of(act, heard, request, sheet)
    if act != "draft":
        intent, tool = _ACTS[act]
        slots: Json = {"claim_no": heard.claim_nos[0]} if heard.claim_nos else {}
        return Asked(fit, intent, (tool.name,), slots, act=act, **known)

    revision = Revision(list(sheet.items), [])
    with suppress(Unclear, InvalidRequest):  # the answer says so
        before = Worksheet() if heard.has("new_claim") else sheet
        revision = revised(before, heard, Papers(new=receipts), request, home)
    missing = Worksheet(items=tuple(revision.items)).open_slots()
    context = ExpenseContext.of(request)
    elsewhere = context.draft_claim_id or context.claim_id or heard.claim_nos
    if elsewhere and not sheet.items:  # the draft has what the message leaves out
        missing = tuple(name for name in missing if name in heard.stated)
    submits = request.review_action == "submit" or wants(
        heard, "submit_too" if heard.story else "submit"
    )
    writes = drafting.update_draft if sheet.claim_id or elsewhere else drafting.create_draft
    return Asked(
        fit,
        "operate" if submits else "draft",
        ((deciding.TOOLS["submit"] if submits and not missing else writes).name,),
        review.slots_of([revision.items[n] for n in revision.touched] or revision.items),
        missing,
        act=act,
        submits=submits,
        **known,
    )


def revised(
    sheet: Worksheet,
    heard: ExpenseMessage,
    papers: Papers,
    request: Request,
    home: str,
) -> Revision:
    items, action = sheet.items, request.review_action
    if action == "reparse" and heard.story:
        items = ()
    # With a form, the message is a button's label or the sentence that the form was made from.
    listens = action in (None, "reparse") or not items
    revision = revise(items, heard, papers, home) if listens else Revision(list(items), [])
    if form := request.review_form_values:
        return Revision(review.with_form(revision.items, form, request.today, home), [])
    return revision
