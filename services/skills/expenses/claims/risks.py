"""The risk check: every check again, over all claims that are not yet paid."""

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.expenses import ClaimSummary, Nothing
from counterfoil_contracts.orchestrator.runs import RiskFlag
from counterfoil_skills import AgentTurn, Call, Reply, Routine, Tool
from skills.expenses.claims import rows, steps
from skills.expenses.claims.checks import Checks
from skills.expenses.settings import policy
from skills.expenses.tables import claims
from skills.expenses.replies import bullets, cite, named, say

_CLAIMS_SHOWN, _FLAGS_SHOWN = 30, 5


class Flagged(ClaimSummary):
    risk_flags: tuple[RiskFlag, ...]


class Risks(Model):
    checked: int
    flagged: int
    claims: tuple[Flagged, ...]
    """The oldest of those flagged."""


async def _check(_: Nothing, call: Call) -> Risks:
    db, turn = call.reads, call
    checks = Checks(policy(), turn.run.today, turn.run.language)
    own = claims.c.owner_id == call.actor.id
    if turn.run.task_id:  # its answer may go to a whole role
        own &= claims.c.status != "draft"
    unpaid = claims.c.status.in_(("submitted", "approved")) | (own & (claims.c.status != "paid"))
    wanted = claims.select().where(rows.visible_to(call.actor), unpaid).order_by(claims.c.claim_id)
    heads, flagged = await db.all(ClaimSummary, wanted), []
    for head in heads:
        flags = list(
            (await rows.whole(db, head, turn.actor, turn.run.today, turn.run.language)).risk_flags
        )
        waited = (turn.run.today - head.updated_at.astimezone(turn.run.zone).date()).days
        if head.status == "submitted" and waited > checks.policy.decide_within_days:
            flags.insert(0, checks.flag("undecided", days=waited))
        if flags:
            flagged.append(Flagged(**dict(head), risk_flags=tuple(flags[:_FLAGS_SHOWN])))
    shown = flagged[:_CLAIMS_SHOWN]
    call.origins += (steps.origin_of(claim, call.actor) for claim in shown)
    return Risks(checked=len(heads), flagged=len(flagged), claims=tuple(shown))


def tell_risks(risks: Risks, language: Language) -> Reply:
    answer = say("risks", language, checked=risks.checked, flagged=risks.flagged)
    for claim in risks.claims:
        answer += "\n" + say("claim_row", language, **named(claim, language))
        answer += bullets(flag.detail for flag in claim.risk_flags)
    if risks.flagged > len(risks.claims):
        answer += "\n" + say("only_the_oldest", language, shown=len(risks.claims))
    flags = (
        flag.model_copy(update={"claim_id": str(claim.claim_id), "claim_no": claim.claim_no})
        for claim in risks.claims
        for flag in claim.risk_flags
    )
    return Reply(
        answer=answer,
        risk_flags=tuple(flags),
        citations=tuple(map(cite, risks.claims)),
        quiet=not risks.flagged,
    )


check_risks = Tool(
    name="check_expense_risks",
    description=(
        "Checks unpaid claims for duplicates, limits, receipts and delays: everyone's for finance."
    ),
    level="read",
    arguments=Nothing,
    output=Risks,
    run=_check,
    reply=tell_risks,
)


async def report(turn: AgentTurn) -> Reply:
    return tell_risks(await turn.call(check_risks, Nothing()), turn.run.language)


routine = Routine(report, needs=check_risks)
