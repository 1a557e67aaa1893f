"""Reads and writes claims in the ledger. A reader gets only the claims that they may see."""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Text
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
from skills.expenses.claims.checks import Checks, block, warn
from skills.expenses.claims.states import HOLDING
from skills.expenses.receipts.identity import keys_of
from skills.expenses.receipts.rows import attached_to
from skills.expenses.settings import policy
from skills.expenses.tables import claims, history, holds, lines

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
    for column in (claims.c.status, claims.c.owner_name, claims.c.batch_no, lines.c.category):
        if value := getattr(wanted, column.name):
            conditions.append(column == value)
    conditions.append(lines.c.date.between(wanted.since or date.min, wanted.until or date.max))
    return sa.and_(*conditions)


def having_lines(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(lines.c.claim_id == claims.c.claim_id, condition).correlate(claims)


async def summary(db: Db, claim_id: UUID, actor: Actor, *, lock: bool = False) -> ClaimSummary:
    wanted = claims.select().filter_by(claim_id=claim_id).where(visible_to(actor))
    if found := await db.first(ClaimSummary, wanted.with_for_update() if lock else wanted):
        return found
    raise NotFound(no_such_claim(claim_id))


async def owners_within(db: Db, message: str, actor: Actor) -> list[str]:
    """Of the owners whose claims the account may see, the names that occur in a message."""
    occurs = sa.func.strpos(sa.func.lower(message), sa.func.lower(claims.c.owner_name)) > 0
    names = sa.select(claims.c.owner_name).where(visible_to(actor), occurs).distinct()
    return list(await db.values(names.order_by(claims.c.owner_name)))


def no_such_claim(claim: UUID | str) -> Text:
    return Text("You have no claim {claim}.", claim=claim)


async def load(db: Db, head: ClaimSummary, reader: Actor, today: date) -> Claim:
    """The claim with its lines, receipts and history, and its flags as of `today`."""
    id = head.claim_id
    steps = history.select().filter_by(claim_id=id).order_by(history.c.version.desc())
    claim = Claim(
        **dict(head),
        lines=tuple(await lines_of(db, id)),
        receipts=tuple(await attached_to(db, id)),
        history=tuple(reversed(await db.all(Entry, steps.limit(_STEPS_SHOWN)))),
    )
    checks = Checks(policy(), today)
    flags, same_days = await _duplicates(db, claim), await _same_days(db, claim)
    if reader.acted_by and claim.status not in HOLDING:
        claim, flags = _without_receipts(claim, flags, same_days, checks)
    else:
        flags += checks.of_claim(claim, same_days)
    unique = {flag.detail: flag for flag in flags}.values()
    return claim.model_copy(update={"risk_flags": tuple(sorted(unique, key=lambda f: f.level))})


def _without_receipts(
    claim: Claim, duplicates: Sequence[RiskFlag], same_days: Sequence[Line], checks: Checks
) -> tuple[Claim, list[RiskFlag]]:
    """Hides receipts from someone who acts for the owner. File names are in notes and flags too."""
    steps = (
        x.model_copy(update={"note": ""}) if x.action == "attach" else x for x in claim.history
    )
    bare = claim.model_copy(update={"receipts": (), "history": tuple(steps)})
    flags = [*duplicates, *checks.of_claim(bare, same_days)]
    if not claim.receipts:
        return bare, flags
    unnamed = _duplicate(Text("A receipt"))
    hidden = Text(
        "Receipts on this draft: {count}. They and their warnings are private to {owner}.",
        count=len(claim.receipts),
        owner=claim.owner_name,
    )
    return bare, [
        warn(PRIVATE_RECEIPTS, hidden),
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


async def _duplicates(db: Db, claim: Claim) -> list[RiskFlag]:
    """A flag may say that another account has a claim, but reveals nothing else about it.

    Finance reads a submitted claim's flags, so those flags never name one of the owner's drafts.
    """
    flags = []
    if keys := {key for receipt in claim.receipts for key in keys_of(receipt)}:
        others = holds.c.key.in_(keys), holds.c.claim_id != claim.claim_id
        held = set(await db.values(sa.select(holds.c.key).where(*others)))
        flags += [
            _duplicate(receipt.file.file_name)
            for receipt in claim.receipts
            if held & keys_of(receipt)
        ]
    ours, theirs = lines.alias(), lines.alias()
    own = claims.c.owner_id == claim.owner_id
    if claim.status != "draft":
        own &= claims.c.status != "draft"
    matches = (
        sa.select(ours.c.position, sa.func.max(sa.case((own, claims.c.claim_no))))
        .where(ours.c.claim_id == claim.claim_id, theirs.c.claim_id == claims.c.claim_id)
        .where(*(ours.c[name] == theirs.c[name] for name in ("date", "amount", "currency")))
        .where(claims.c.claim_id != claim.claim_id, own | claims.c.status.in_(HOLDING))
        .group_by(ours.c.position)
        .order_by(ours.c.position)
    )
    for line, claim_no in await db.execute(matches):
        other = claim_no or Text("another person's claim")
        detail = Text(
            "Line {line} has the same date and amount as a line of {other}.", line=line, other=other
        )
        flags.append(warn("same_date_and_amount", detail))
    return flags


def _duplicate(file: str) -> RiskFlag:
    return block(
        "duplicate_receipt",
        Text("{file} is already on another claim that was submitted.", file=file),
    )
