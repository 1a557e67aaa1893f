"""Claims as the ledger has them, for whoever may see them."""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimFilter,
    ClaimSummary,
    Entry,
    Line,
)
from counterfoil_contracts.orchestrator.runs import RiskFlag
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import Db
from skills.expenses.claims.checks import Checks
from skills.expenses.claims.states import HOLDING
from skills.expenses.receipts.identity import keys_of
from skills.expenses.receipts.rows import attached_to
from skills.expenses.settings import policy
from skills.expenses.tables import claims, history, holds, lines
from skills.expenses.replies import say

PRIVATE_RECEIPTS = "private_receipts"
_STEPS_SHOWN = 50


def visible_to(actor: Actor) -> sa.ColumnElement[bool]:
    own = claims.c.owner_id == actor.id
    return own | (claims.c.status != "draft") if actor.holds("finance") else own


def matching(wanted: ClaimFilter, actor: Actor) -> sa.ColumnElement[bool]:
    """A condition on claims joined to their lines."""
    conditions = [claims.c.owner_id == actor.id]
    if wanted.everyone or wanted.batch_no:
        actor.require("finance")
        conditions = [visible_to(actor)]
    if wanted.claim_no:
        conditions = [visible_to(actor), claims.c.claim_no == wanted.claim_no.upper()]
    for column in (claims.c.status, claims.c.batch_no, lines.c.category):
        if value := getattr(wanted, column.name):
            conditions.append(column == value)
    conditions.append(lines.c.date.between(wanted.since or date.min, wanted.until or date.max))
    return sa.and_(*conditions)


def having_lines(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(lines.c.claim_id == claims.c.claim_id, condition).correlate(claims)


async def summary(
    db: Db, claim_id: UUID, actor: Actor, language: Language, *, lock: bool = False
) -> ClaimSummary:
    wanted = claims.select().filter_by(claim_id=claim_id).where(visible_to(actor))
    if found := await db.first(ClaimSummary, wanted.with_for_update() if lock else wanted):
        return found
    raise NotFound(say("no_claim", language, claim=claim_id))


async def whole(
    db: Db, head: ClaimSummary, reader: Actor, today: date, language: Language
) -> Claim:
    """With its lines, receipts and history, and what the checks say today."""
    id = head.claim_id
    steps = history.select().filter_by(claim_id=id).order_by(history.c.version.desc())
    claim = Claim(
        **dict(head),
        lines=tuple(await lines_of(db, id)),
        receipts=tuple(await attached_to(db, id)),
        history=tuple(reversed(await db.all(Entry, steps.limit(_STEPS_SHOWN)))),
    )
    checks = Checks(policy(), today, language)
    flags, same_days = await _duplicates(db, claim, checks), await _same_days(db, claim)
    if reader.acted_by and claim.status not in HOLDING:
        claim, flags = _without_receipts(claim, flags, same_days, checks)
    else:
        flags += checks.of_claim(claim, same_days)
    unique = {flag.detail: flag for flag in flags}.values()
    return claim.model_copy(update={"risk_flags": tuple(sorted(unique, key=lambda f: f.level))})


def _without_receipts(
    claim: Claim, duplicates: Sequence[RiskFlag], same_days: Sequence[Line], checks: Checks
) -> tuple[Claim, list[RiskFlag]]:
    """A claim and its flags for whoever acts for its owner. An `attach` step names the file."""
    steps = (
        x.model_copy(update={"note": ""}) if x.action == "attach" else x for x in claim.history
    )
    bare = claim.model_copy(update={"receipts": (), "history": tuple(steps)})
    flags = [*duplicates, *checks.of_claim(bare, same_days)]
    if not claim.receipts:
        return bare, flags
    unnamed = checks.flag("duplicate_receipt", "block", file=say("a_receipt", checks.language))
    return bare, [
        checks.flag(PRIVATE_RECEIPTS, count=len(claim.receipts), owner=claim.owner_name),
        *(unnamed if x.code == unnamed.code else x for x in flags if x.code != "no_receipt"),
    ]


async def lines_of(db: Db, claim_id: UUID) -> list[Line]:
    return await db.all(Line, lines.select().filter_by(claim_id=claim_id).order_by("position"))


async def write_lines(db: Db, claim_id: UUID, new: Sequence[Line]) -> None:
    await db.execute(lines.delete().filter_by(claim_id=claim_id))
    numbered = [dict(x) | {"claim_id": claim_id, "position": n} for n, x in enumerate(new, 1)]
    await db.execute(lines.insert(), numbered)


async def _same_days(db: Db, claim: Claim) -> list[Line]:
    others = sa.select(lines).join(claims).where(claims.c.claim_id != claim.claim_id)
    others = others.where(claims.c.owner_id == claim.owner_id, claims.c.status.in_(HOLDING))
    return await db.all(Line, others.where(lines.c.date.in_({x.date for x in claim.lines})))


async def _duplicates(db: Db, claim: Claim, checks: Checks) -> list[RiskFlag]:
    """A flag tells nothing of another account's claim but that there is one.

    Finance reads the flags of a claim that is no draft, so those name no draft.
    """
    flags = []
    if keys := {key for receipt in claim.receipts for key in keys_of(receipt)}:
        others = holds.c.key.in_(keys), holds.c.claim_id != claim.claim_id
        held = set(await db.values(sa.select(holds.c.key).where(*others)))
        flags += [
            checks.flag("duplicate_receipt", "block", file=receipt.file.file_name)
            for receipt in claim.receipts
            if held & keys_of(receipt)
        ]
    ours, theirs = lines.alias(), lines.alias()
    own = claims.c.owner_id == claim.owner_id
    if claim.status != "draft":
        own &= claims.c.status != "draft"
    twins = (
        sa.select(ours.c.position, sa.func.max(sa.case((own, claims.c.claim_no))))
        .where(ours.c.claim_id == claim.claim_id, theirs.c.claim_id == claims.c.claim_id)
        .where(*(ours.c[name] == theirs.c[name] for name in ("date", "amount", "currency")))
        .where(claims.c.claim_id != claim.claim_id, own | claims.c.status.in_(HOLDING))
        .group_by(ours.c.position)
        .order_by(ours.c.position)
    )
    for line, claim_no in await db.execute(twins):
        other = claim_no or say("another_account", checks.language)
        flags.append(checks.flag("same_date_and_amount", line=line, other=other))
    return flags
