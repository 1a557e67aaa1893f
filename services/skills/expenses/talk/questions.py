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
from skills.expenses.receipts.keeping import tell_receipt, trace_receipt
from skills.expenses.settings import policy_sha256
from skills.expenses.talk.claim_in_hand import claim_of, remember
from skills.expenses.talk.correcting import Unclear
from skills.expenses.talk.parsing import Asked
from skills.expenses.talk.worksheet import Worksheet, values_of
from skills.expenses.wording import bullets, cite, money, named, say, tell_claim

_CURRENCIES_SHOWN = 4


async def claims(asked: Asked, turn: AgentTurn) -> Reply:
    heard = asked.heard
    periods = periods_in("" if heard.claim_nos else heard.text, turn.run.language, turn.run.today)
    if periods.doubt:
        raise Unclear("which_period")
    about_one = heard.claim_nos or not (heard.has("several") or periods.found)
    if about_one and (claim := await claim_of(asked, turn)):
        if not asked.sheet.unsaved:
            remember(Worksheet.of(claim), turn)
        return tell_claim(claim, turn.run.language)
    # "Has mine been approved?" asks for each claim's status, and not for the approved alone.
    statuses = get_args(ClaimStatus) if heard.has("several") else ()
    since = min((days.first for days in periods.found), default=None)
    until = max((days.last for days in periods.found), default=None)
    wanted = {
        "everyone": heard.has("everyone") and not heard.has("mine") and turn.actor.holds("finance"),
        "status": next((status for status in statuses if heard.has(f"status_{status}")), None),
        "category": values_of(heard.stated)["category"],
        "since": since,
        "until": until,
    }
    found = await turn.call(finding.list_some, ClaimFilter.model_validate(wanted))
    if found.count == 1 and not asked.sheet.unsaved:
        remember(Worksheet(claim_id=found.latest[0].claim_id), turn)
    reply = finding.tell_list(found, turn.run.language)
    span = say("period", turn.run.language, since=since, until=until) if since else ""
    return reply.model_copy(update={"answer": span + reply.answer})


async def trace(asked: Asked, turn: AgentTurn) -> Reply:
    receipts, language = asked.receipts, turn.run.language
    if not receipts:
        if (claim := await claim_of(asked, turn)) is None:
            raise Unclear("which_claim")
        for flag in claim.risk_flags:
            if flag.code == PRIVATE_RECEIPTS:
                return Reply(answer=flag.detail, citations=(cite(claim),), status="blocked")
        if not (receipts := claim.receipts):
            answer = say("no_receipts", language, **named(claim, language))
            return Reply(answer=answer, citations=(cite(claim),))
    told = []
    for receipt in receipts:
        traced = await turn.call(trace_receipt, WhichReceipt(attachment_id=receipt.attachment_id))
        told.append(tell_receipt(traced, language))
    citations = tuple(citation for reply in told for citation in reply.citations)
    return Reply(answer="\n".join(reply.answer for reply in told), citations=citations)


async def policy(asked: Asked, turn: AgentTurn) -> Reply:
    language, category = turn.run.language, values_of(asked.heard.stated)["category"]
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
