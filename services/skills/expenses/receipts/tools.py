"""The tools that store a receipt, read it, and trace its figures back to its file."""

import logging
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import File, GetReceipt
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import (
    MAX_RECEIPT_BYTES,
    ClaimSummary,
    ExpenseReceipt,
    GetExpenseReceipt,
    ReceiptFigures,
    StoredFile,
    TracedReceipt,
    WhichReceipt,
)
from counterfoil_contracts.refusals import NotFound, TooLarge
from counterfoil_skills import (
    Call,
    ChildFailed,
    Db,
    Feature,
    LimitExceeded,
    Limits,
    Reply,
    Tool,
    Work,
    new_id,
    run_in_child,
    span,
)
from skills.expenses.claims.rows import visible_to
from skills.expenses.claims.states import HOLDING
from skills.expenses.claims.steps import origin_of
from skills.expenses.receipts import rows
from skills.expenses.receipts.reader import UNREADABLE, read_file
from skills.expenses.receipts.rows import ReceiptRow
from skills.expenses.settings import ExpenseSettings
from skills.expenses.tables import attachments, claims, receipts
from skills.expenses.replies import bullets, cite_file, receipt_in_words, say

feature = Feature()
log = logging.getLogger(__name__)

LIMITS = Limits(memory_bytes=2 * 1024**3, cpu_seconds=60, at_once=3)  # OCR holds some hundred MB


async def _store(stored: StoredFile, call: Call) -> ExpenseReceipt:
    file = (await call.ask(GetReceipt(**dict(stored)))).file
    if file.size > MAX_RECEIPT_BYTES:
        raise TooLarge(f"A receipt may have at most {MAX_RECEIPT_BYTES:,} bytes.")
    row = ReceiptRow(attachment_id=new_id(), owner_id=call.actor.id, file=file, figures=None)
    await call.db.execute(receipts.insert(), dict(row))
    return row.receipt()


async def _read(which: WhichReceipt, call: Call) -> ExpenseReceipt:
    """A receipt is read once: what a claim was checked against never changes."""
    id, language = which.attachment_id, call.run.language
    for row in await rows.owned(call.reads, [id], call.actor):
        if row.figures is None:
            figures = await _figures(row.file, call)
            unread = (
                receipts.update().filter_by(attachment_id=id).where(receipts.c.figures.is_(None))
            )
            await call.db.execute(unread.values(figures=figures))
    return await rows.already_read(call.db, id, call.actor, language)


async def _figures(file: File, call: Call) -> ReceiptFigures:
    day_first = ExpenseSettings().receipt_day_first
    with NamedTemporaryFile(prefix="counterfoil-receipt-") as copy, span("read receipt"):
        await call.read_file(file, copy)
        copy.flush()
        try:
            read = partial(read_file, Path(copy.name), call.run.today, day_first)
            return await run_in_child(read, LIMITS)
        except (ChildFailed, LimitExceeded) as failure:
            # After its first word, a parser's error may quote the file.
            log.info("A receipt could not be read: %s", str(failure).partition(":")[0])
            return UNREADABLE


async def _traced(db: Db, id: UUID, actor: Actor, language: Language) -> TracedReceipt:
    """Others than its owner know of a receipt only through a claim that is no draft."""
    row = await db.first(ReceiptRow, receipts.select().filter_by(attachment_id=id))
    own = row is not None and row.owner_id == actor.id and not actor.acted_by
    known = sa.true() if own else claims.c.status != "draft"
    if actor.acted_by:
        known = claims.c.status.in_(HOLDING)
    using = sa.select(claims).join(attachments).where(attachments.c.attachment_id == id)
    using = using.where(visible_to(actor), known).order_by(claims.c.claim_id.desc()).limit(50)
    found = await db.all(ClaimSummary, using)
    if row is None or not (own or found):
        raise NotFound(say("no_receipt", language, id=id))
    return TracedReceipt(**dict(row.receipt()), claims=tuple(found))


@feature.handles(GetExpenseReceipt)
async def get_expense_receipt(query: GetExpenseReceipt, work: Work) -> TracedReceipt:
    return await _traced(work.db, query.attachment_id, work.actor, "en")


async def _trace(which: WhichReceipt, call: Call) -> TracedReceipt:
    traced = await _traced(call.db, which.attachment_id, call.actor, call.run.language)
    call.origins += (origin_of(claim, call.actor) for claim in traced.claims)
    return traced


def tell_receipt(receipt: ExpenseReceipt, language: Language) -> Reply:
    found = (
        say("found_at", language, field=say(f"slot_{name}", language), **dict(source))
        for name, source in receipt.sources.items()
        if name in ("total", "date", "tax", "invoice_no", "buyer")
    )
    answer = receipt_in_words(receipt, language) + bullets(found)
    answer += "\n" + say("receipt_file", language, url=receipt.file.download_url)
    return Reply(answer=answer, citations=(cite_file(receipt),))


store_receipt = Tool(
    name="store_receipt",
    description=(
        "Makes one of the caller's files a receipt, and gives its attachment_id. Read it next."
    ),
    level="draft_write",
    arguments=StoredFile,
    output=ExpenseReceipt,
    run=_store,
    reply=lambda receipt, language: Reply(answer=say("stored", language, **dict(receipt.file))),
)
read_receipt = Tool(
    name="read_receipt",
    description="Reads a stored receipt's total, date and parties, and keeps them with it.",
    level="draft_write",
    arguments=WhichReceipt,
    output=ExpenseReceipt,
    run=_read,
    reply=tell_receipt,
)
trace_receipt = Tool(
    name="trace_receipt",
    description=(
        "A receipt's file, the text that each figure was read from, and the claims that it is on."
    ),
    level="read",
    arguments=WhichReceipt,
    output=TracedReceipt,
    run=_trace,
    reply=tell_receipt,
)
