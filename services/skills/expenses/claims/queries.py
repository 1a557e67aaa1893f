"""ParsedMessage claims and the policy: as queries for the routes, and as tools for the agents."""

from zoneinfo import ZoneInfo

import sqlalchemy as sa

from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimFilter,
    ClaimList,
    ClaimSummary,
    GetClaim,
    GetExpensePolicy,
    ListClaims,
    Nothing,
    Policy,
    Spending,
    WhichClaim,
)
from counterfoil_contracts.values import Page
from counterfoil_skills import Call, Feature, Reply, Tool, Work
from skills.expenses.claims import rows, steps
from skills.expenses.settings import ExpenseSettings, policy
from skills.expenses.tables import claims, lines
from skills.expenses.replies import bullets, cite, money, named, say, tell_claim

feature = Feature()

_LISTED = 20


@feature.handles(GetClaim)
async def get_claim(query: GetClaim, work: Work) -> Claim:
    settings = ExpenseSettings()
    head = await rows.summary(work.reads, query.claim_id, work.actor, "en")
    owner = await work.ask(GetAccount(account_id=head.owner_id))
    today = work.now.astimezone(ZoneInfo(owner.time_zone or settings.time_zone)).date()
    return await rows.whole(work.reads, head, work.actor, today, "en")


@feature.handles(ListClaims)
async def list_claims(query: ListClaims, work: Work) -> Page[ClaimSummary]:
    wanted = claims.select().where(rows.having_lines(rows.matching(query.filter, work.actor)))
    return await work.db.page(ClaimSummary, wanted, claims.c.claim_id, query.paging)


@feature.handles(GetExpensePolicy)
async def get_expense_policy(query: GetExpensePolicy, work: Work) -> Policy:
    return policy()


async def _get(which: WhichClaim, call: Call) -> Claim:
    db = call.reads
    return await steps.shown(
        await rows.summary(db, which.claim_id, call.actor, call.run.language), call, db
    )


async def _list(wanted: ClaimFilter, call: Call) -> ClaimList:
    db, condition = call.db, rows.matching(wanted, call.actor)
    found = claims.select().where(rows.having_lines(condition))
    latest = await db.all(ClaimSummary, found.order_by(claims.c.claim_id.desc()).limit(_LISTED))
    spent = (
        sa.select(lines.c.currency, sa.func.sum(lines.c.amount).label("total"))
        .join_from(claims, lines)
        .where(condition)
        .group_by(lines.c.currency)
        .order_by(lines.c.currency)
    )
    call.origins += (steps.origin_of(claim, call.actor) for claim in latest)
    return ClaimList(
        count=await db.value(sa.select(sa.func.count()).select_from(found.subquery())),
        spent=tuple(await db.all(Spending, spent)),
        latest=tuple(latest),
    )


def tell_list(found: ClaimList, language: Language) -> Reply:
    if not found.count:
        return Reply(answer=say("no_claims", language))
    spent = " + ".join(money(one.total, one.currency) for one in found.spent)
    answer = say("claims", language, count=found.count, spent=spent)
    answer += bullets(say("claim_row", language, **named(x, language)) for x in found.latest)
    if found.count > len(found.latest):
        answer += "\n" + say("only_the_latest", language, shown=len(found.latest))
    return Reply(answer=answer, citations=tuple(map(cite, found.latest)))


async def _policy(_: Nothing, call: Call) -> Policy:
    return policy()


get_one = Tool(
    name="get_expense_claim",
    description="A claim with its lines, receipts, history and flags.",
    level="read",
    arguments=WhichClaim,
    output=Claim,
    run=_get,
    reply=tell_claim,
)
list_some = Tool(
    name="list_expense_claims",
    description=(
        "Counts and totals the caller's claims, and lists the latest. It also finds one "
        "by its number."
    ),
    level="read",
    arguments=ClaimFilter,
    output=ClaimList,
    run=_list,
    reply=tell_list,
)
get_policy = Tool(
    name="get_expense_policy",
    description="The company's currency, and its limits and deadlines for claims.",
    level="read",
    arguments=Nothing,
    output=Policy,
    run=_policy,
)
