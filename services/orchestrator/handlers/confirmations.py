"""Lists the confirmations that wait for a person, and takes that person's decision."""

from uuid import UUID

import sqlalchemy as sa
from pydantic import JsonValue

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    CallStarted,
    ConfirmationExpired,
    ConfirmationSpent,
    ConfirmationVoid,
    Decide,
    GetConfirmation,
    ListConfirmations,
)
from counterfoil_contracts.orchestrator.runs import Confirmation
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from counterfoil_skills import Reply
from orchestrator.calls import recorder
from orchestrator.executor import endings
from orchestrator.executor.call_executor import PerformCall
from orchestrator.executor.endings import Ending
from orchestrator.handlers.run_queries import as_of
from orchestrator.records import run_rows
from orchestrator.tables import confirmations, runs

feature = Feature()

_PAGE_LIMIT = 10  # because summaries may be long
_SHOWN = sa.select(*confirmations.c[*Confirmation.model_fields])


class _ConfirmationRow(Confirmation):
    tool_type: str
    arguments: JsonValue
    expected_version: int | None


@feature.handles(Decide)
async def decide(command: Decide, work: Work) -> CallStarted:
    asked = await _pending(work, command.confirmation_id)
    status = "approved" if command.decision == "approve" else "rejected"
    decided = confirmations.update().filter_by(id=asked.id)
    await work.db.execute(decided.values(status=status, decided_at=work.now))
    if command.decision == "reject":
        run = await run_rows.load(work.db, asked.run_id)
        rejected = dict(run.result) | {
            "answer": Text("You rejected it, so nothing was done."),
            "status": "blocked",
        }
        await endings.close(work, run, Ending(Reply(**rejected)), list(run.result.files))
        return CallStarted(run_id=run.id, call_id=None)

    room = sa.func.greatest(runs.c.budget, runs.c.used + runs.c.reserved + 1)
    reopened = runs.update().filter_by(id=asked.run_id)
    await work.db.execute(reopened.values(status="running", closed_at=None, budget=room))
    row = await recorder.record(
        work,
        asked.run_id,
        asked.tool,
        asked.tool_type,
        "approval_required",
        asked.arguments,
        confirmation_id=asked.id,
        expected_version=asked.expected_version,
    )
    work.start(PerformCall(call_id=row.id))
    return CallStarted(run_id=asked.run_id, call_id=row.id)


async def _pending(work: Work, id: UUID) -> _ConfirmationRow:
    """Locks the run, so that of simultaneous decisions and revocations only the first counts."""
    own = confirmations.select().filter_by(id=id, account_id=work.actor.id)
    if run_id := await work.db.value(own.with_only_columns(confirmations.c.run_id)):
        await run_rows.lock(work.db, run_id)
    if (asked := await work.db.first(_ConfirmationRow, own)) is None:
        raise NotFound(Text("You have no confirmation {id}.", id=id))
    if asked.status == "void":
        raise ConfirmationVoid(Text("What this confirmation was for has changed. Ask again."))
    if asked.status == "approved":
        raise ConfirmationSpent(Text("This confirmation is already approved."))
    if asked.status == "rejected":
        raise ConfirmationSpent(Text("This confirmation is already rejected."))
    if asked.expires_at <= work.now:
        raise ConfirmationExpired(Text("This confirmation has expired. Ask again for a new one."))
    return asked


@feature.handles(GetConfirmation)
async def get_confirmation(query: GetConfirmation, work: Work) -> Confirmation:
    own = _SHOWN.filter_by(id=query.confirmation_id, account_id=work.actor.id)
    if confirmation := await work.db.first(Confirmation, own):
        return as_of(confirmation, work.now)
    raise NotFound(Text("You have no confirmation {id}.", id=query.confirmation_id))


@feature.handles(ListConfirmations)
async def list_confirmations(query: ListConfirmations, work: Work) -> Page[Confirmation]:
    waiting = _SHOWN.filter_by(account_id=work.actor.id, status="pending")
    waiting = waiting.where(confirmations.c.expires_at > work.now)
    paging = query.paging.model_copy(update={"limit": min(query.paging.limit, _PAGE_LIMIT)})
    return await work.db.page(Confirmation, waiting, confirmations.c.id, paging)
