"""The answer to a question about claims, their receipts or the policy."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import islice
from typing import get_args

from counterfoil_contracts.orchestrator.expenses import (
    ClaimFilter,
    ClaimStatus,
    Nothing,
    WhichReceipt,
)
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.periods import periods_in
from skills.expenses.claims import finding
from skills.expenses.claims.checks import rule_in_words
from skills.expenses.claims.rows import PRIVATE_RECEIPTS
from skills.expenses.receipts.tools import tell_receipt, trace_receipt
from skills.expenses.settings import policy_sha256
from skills.expenses.chat.current_claim import claim_of, remember
from skills.expenses.chat.corrections import AmbiguousMessage
from skills.expenses.chat.request_parser import ExpenseRequest
from skills.expenses.chat.worksheet import FORM, Worksheet
from skills.expenses.replies import bullets, cite, money, named, say, tell_claim

_CURRENCIES_SHOWN = 4


async def claims(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    message = parsed.message
    periods = periods_in("" if message.claim_nos else message.text, turn.run.language, turn.run.today)
    if periods.doubt:
        raise AmbiguousMessage("which_period")
    about_one = message.claim_nos or not (message.has("several") or periods.found)
    if about_one and (claim := await claim_of(parsed, turn)):
        if not parsed.sheet.unsaved:
            remember(Worksheet.of(claim), turn)
        return tell_claim(claim, turn.run.language)
    # "Has mine been approved?" asks for each claim's status, and not for the approved alone.
    statuses = get_args(ClaimStatus) if message.has("several") else ()
    since = min((days.first for days in periods.found), default=None)
    until = max((days.last for days in periods.found), default=None)
    wanted = {
        "everyone": message.has("everyone") and not message.has("mine") and turn.actor.holds("finance"),
        "status": next((status for status in statuses if message.has(f"status_{status}")), None),
        "category": FORM.values(message.stated)["category"],
        "since": since,
        "until": until,
    }
    found = await turn.call(finding.list_some, ClaimFilter.model_validate(wanted))
    if found.count == 1 and not parsed.sheet.unsaved:
        remember(Worksheet(claim_id=found.latest[0].claim_id), turn)
    reply = finding.tell_list(found, turn.run.language)
    span = say("period", turn.run.language, since=since, until=until) if since else ""
    return reply.model_copy(update={"answer": span + reply.answer})


async def trace(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    receipts, language = parsed.receipts, turn.run.language
    if not receipts:
        if (claim := await claim_of(parsed, turn)) is None:
            raise AmbiguousMessage("which_claim")
        for flag in claim.risk_flags:
            if flag.code == PRIVATE_RECEIPTS:
                return Reply(answer=flag.detail, citations=(cite(claim),), status="blocked")
        if not (receipts := claim.receipts):
            answer = say("no_receipts", language, **named(claim, language))
            return Reply(answer=answer, citations=(cite(claim),))
    given = []
    for receipt in receipts:
        traced = await turn.call(trace_receipt, WhichReceipt(attachment_id=receipt.attachment_id))
        given.append(tell_receipt(traced, language))
    citations = tuple(citation for reply in given for citation in reply.citations)
    return Reply(answer="\n".join(reply.answer for reply in given), citations=citations)


async def policy(parsed: ExpenseRequest, turn: AgentTurn) -> Reply:
    language, category = turn.run.language, FORM.values(parsed.message.stated)["category"]
    rules = await turn.call(finding.get_policy, Nothing())
    limits = [x for x in rules.limits if not category or x.category in (None, category)]
    points = [
        say(
            f"policy_{x.level}",
            language,
            rule=rule_in_words(x, language),
            amounts=_any_of(x.amounts),
        )
        for x in limits
    ]
    if category and not any(limit.category for limit in limits):
        points.insert(
            0, say("policy_no_limit", language, what=say(f"category_{category}", language))
        )
    if rules.receipt_above:
        points.append(say("policy_receipt", language, amounts=_any_of(rules.receipt_above)))
    if rules.claim_within_days:
        points.append(say("policy_days", language, days=rules.claim_within_days))
    if rules.company_names:
        names = " / ".join([*rules.company_names, *rules.company_tax_ids])
        points.append(say("policy_buyer", language, names=names))
    answer = say("policy", language, currency=rules.currency) + bullets(points)
    source = {
        "receipt_id": f"expense-policy:{policy_sha256()}",
        "label": say("policy_label", language),
    }
    return Reply(
        answer=f"{answer}\n{say('policy_course', language)}",
        citations=(Citation(issuer=ORCHESTRATOR, **source),),
    )


def _any_of(amounts: Mapping[str, Decimal]) -> str:
    return " / ".join(
        money(amount, currency) for currency, amount in islice(amounts.items(), _CURRENCIES_SHOWN)
    )
