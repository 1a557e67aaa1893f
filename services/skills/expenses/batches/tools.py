"""A batch takes each approved claim once. It is exported for the bank, then recorded as paid."""

from functools import partial
from typing import Any

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.expenses import (
    Batch,
    BatchPayment,
    BatchSummary,
    ClaimSummary,
    ExportedBatch,
    GetBatch,
    ListBatches,
    Nothing,
    NothingToBatch,
    Payee,
    WhichBatch,
    WrongStatus,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_contracts.values import Page
from counterfoil_skills import (
    CHILD_LIMITS,
    Call,
    Db,
    Feature,
    Proposal,
    Reply,
    SkillContext,
    Tool,
    Work,
    run_in_child,
)
from skills.expenses.batches.workbook import workbook
from skills.expenses.claims import rows, steps
from skills.expenses.receipts.rows import attached_to
from skills.expenses.tables import batches, claims
from skills.expenses.replies import bullets, money, say

feature = Feature()

MAX_CLAIMS = 500


async def load(db: Db, batch_no: int, language: Language = "en") -> Batch:
    head = await db.first(BatchSummary, batches.select().filter_by(batch_no=batch_no))
    if head is None:
        raise NotFound(say("no_batch", language, batch_no=batch_no))
    payee = claims.c["owner_name", "owner_id", "currency"]
    owed = sa.case((claims.c.status == "approved", claims.c.total), else_=0)
    sums = (
        sa.func.count().label("claims"),
        sa.func.sum(claims.c.total).label("total"),
        sa.func.sum(owed).label("due"),
    )
    payees = sa.select(*payee, *sums).filter_by(batch_no=batch_no).group_by(*payee).order_by(*payee)
    unpaid = sa.select(sa.func.count()).select_from(claims).filter_by(batch_no=batch_no)
    return Batch(
        **dict(head),
        payees=tuple(await db.all(Payee, payees)),
        unpaid=await db.value(unpaid.filter_by(status="approved")),
    )


@feature.handles(GetBatch)
async def get_batch(query: GetBatch, work: Work) -> Batch:
    return await load(work.db, query.batch_no)


@feature.handles(ListBatches)
async def list_batches(query: ListBatches, work: Work) -> Page[BatchSummary]:
    return await work.db.page(BatchSummary, batches.select(), batches.c.batch_no, query.paging)


def _origin(batch_no: int) -> Origin:
    names = {"receipt_id": f"expense-batch:{batch_no}", "label": f"Expense batch {batch_no}"}
    return Origin(issuer=ORCHESTRATOR, roles=("finance",), shareable=True, **names)


async def _create(_: Nothing, call: Call) -> Batch:
    db = call.db
    await db.lock("expense batches")
    waiting = claims.select().filter_by(status="approved", batch_no=None)
    waiting = waiting.order_by(claims.c.claim_id).limit(MAX_CLAIMS).with_for_update()
    if not (taken := await db.all(ClaimSummary, waiting)):
        raise NothingToBatch(say("nothing_to_batch", call.run.language))
    batch_no = (await db.value(sa.select(sa.func.max(batches.c.batch_no))) or 0) + 1
    made = {"batch_no": batch_no, "created_by": call.actor.name, "created_at": call.now}
    await db.execute(batches.insert(), made | {"acted_by": call.actor.acted_by})
    ours = claims.update().where(claims.c.claim_id.in_([claim.claim_id for claim in taken]))
    await db.execute(ours.values(batch_no=batch_no))
    for claim in taken:
        call.changed(claim.claim_no, "batch_no", None, batch_no)
    call.origins.append(_origin(batch_no))
    return await load(db, batch_no)


async def _export(which: WhichBatch, call: Call) -> ExportedBatch:
    db = call.reads
    batch = await load(db, which.batch_no, call.run.language)
    members = claims.select().filter_by(batch_no=batch.batch_no).order_by(claims.c.claim_no)
    contents = [
        (claim, await rows.lines_of(db, claim.claim_id), await attached_to(db, claim.claim_id))
        for claim in await db.all(ClaimSummary, members)
    ]
    content = await run_in_child(partial(workbook, batch, contents), CHILD_LIMITS)
    call.origins.append(_origin(batch.batch_no))
    file = await call.save_file(f"expense-batch-{batch.batch_no:04}.xlsx", content)
    return ExportedBatch(**dict(batch), file=file)


def _unpaid(batch_no: int) -> sa.Select[*tuple[Any, ...]]:
    unpaid = claims.select().filter_by(batch_no=batch_no, status="approved")
    return unpaid.order_by(claims.c.claim_id)


async def _propose_payment(asked: BatchPayment, turn: SkillContext) -> Proposal:
    """A batch's claims are fixed, so the number that are unpaid serves as its version."""
    batch, language = await load(turn.reads, asked.batch_no, turn.run.language), turn.run.language
    if not batch.unpaid:
        raise WrongStatus(say("batch_paid", language, batch_no=batch.batch_no))
    for claim in await turn.reads.all(ClaimSummary, _unpaid(asked.batch_no)):
        steps.permit("pay", claim, turn.actor, language)
    summary = say("confirm_batch", language, **dict(batch))
    summary += say("confirm_note", language, note=asked.note) if asked.note else ""
    due = bullets(f"{x.owner_name}: {money(x.due, x.currency)}" for x in batch.payees if x.due)
    return Proposal(Text.verbatim(summary + due), batch.unpaid)


async def _pay(asked: BatchPayment, call: Call) -> Batch:
    db, language = call.db, call.run.language
    await load(db, asked.batch_no, language)
    found = await db.all(ClaimSummary, _unpaid(asked.batch_no).with_for_update())
    if call.expected_version not in (None, len(found)):
        raise ConfirmationVoid(say("batch_changed", language, batch_no=asked.batch_no))
    if not found:
        raise WrongStatus(say("batch_paid", language, batch_no=asked.batch_no))
    for claim in found:
        steps.permit("pay", claim, call.actor, language)
        await steps.take("pay", claim, call, asked.note)
    call.origins.append(_origin(asked.batch_no))
    return await load(db, asked.batch_no)


def tell_batch(batch: Batch, language: Language) -> Reply:
    count = sum(payee.claims for payee in batch.payees)
    totals = bullets(f"{x.owner_name}: {money(x.total, x.currency)}" for x in batch.payees)
    return Reply(answer=say("batch", language, count=count, **dict(batch)) + totals)


create_batch = Tool(
    name="create_expense_batch",
    description="Gathers the approved claims that are in no batch into the next numbered one.",
    level="draft_write",
    arguments=Nothing,
    output=Batch,
    run=_create,
    role="finance",
    reply=tell_batch,
)
export_batch: Tool[WhichBatch, ExportedBatch] = Tool(
    name="export_expense_batch",
    description="Saves a batch as a workbook: totals by payee, then claims, lines and receipts.",
    level="draft_write",
    arguments=WhichBatch,
    output=ExportedBatch,
    run=_export,
    role="finance",
    reply=tell_batch,
)
pay_batch = Tool(
    name="record_expense_batch_payment",
    description="Records that all of a batch's claims were paid. No money moves.",
    level="approval_required",
    arguments=BatchPayment,
    output=Batch,
    run=_pay,
    role="finance",
    reply=tell_batch,
    propose=_propose_payment,
)
