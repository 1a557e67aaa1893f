"""A person's decision on a proposal."""

from uuid import UUID

import sqlalchemy as sa
from pydantic import JsonValue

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
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.calls import wrapper
from orchestrator.calls.performing import PerformCall
from orchestrator.phrases import say
from orchestrator.runs import closing, rows
from orchestrator.runs.closing import Ending
from orchestrator.runs.reading import as_of
from orchestrator.tables import confirmations, runs
from orchestrator.tool import Reply

feature = Feature()

_PAGE_LIMIT = 10  # of summaries that may be long
_SHOWN = sa.select(*confirmations.c[*Confirmation.model_fields])


class _Bound(Confirmation):
    tool_type: str
    arguments: JsonValue
    expected_version: int | None


@feature.handles(Decide)
async def decide(command: Decide, work: Work) -> CallStarted:
    if work.actor.kind != "person":
        raise Forbidden("An agent's key can't confirm. Use a person's key.")
    asked = await _pending(work, command.confirmation_id)
    status = "approved" if command.decision == "approve" else "rejected"
    decided = confirmations.update().filter_by(id=asked.id)
    await work.db.execute(decided.values(status=status, decided_at=work.now))
    if command.decision == "reject":
        run = await rows.load(work.db, asked.run_id)
        rejected = dict(run.result) | {"answer": say("rejected", run.language), "status": "blocked"}
        await closing.close(work, run, Ending(Reply(**rejected)), list(run.result.files))
        return CallStarted(run_id=run.id, call_id=None)

    room = sa.func.greatest(runs.c.budget, runs.c.used + runs.c.reserved + 1)
    reopened = runs.update().filter_by(id=asked.run_id)
    await work.db.execute(reopened.values(status="running", closed_at=None, budget=room))
    row = await wrapper.record(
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


async def _pending(work: Work, id: UUID) -> _Bound:
    """Its run stays locked, so of any decisions and revocations at once, only the first counts."""
    own = confirmations.select().filter_by(id=id, account_id=work.actor.id)
    if run_id := await work.db.value(own.with_only_columns(confirmations.c.run_id)):
        await rows.lock(work.db, run_id)
    if (asked := await work.db.first(_Bound, own)) is None:
        raise NotFound(f"You have no confirmation {id}.")
    if asked.status == "void":
        raise ConfirmationVoid("What this confirmation was for has changed. Ask again.")
    if asked.status != "pending":
        raise ConfirmationSpent(f"This confirmation is already {asked.status}.")
    if asked.expires_at <= work.now:
        raise ConfirmationExpired("This confirmation has expired. Ask again for a new one.")
    return asked


@feature.handles(GetConfirmation)
async def get_confirmation(query: GetConfirmation, work: Work) -> Confirmation:
    own = _SHOWN.filter_by(id=query.confirmation_id, account_id=work.actor.id)
    if confirmation := await work.db.first(Confirmation, own):
        return as_of(confirmation, work.now)
    raise NotFound(f"You have no confirmation {query.confirmation_id}.")


@feature.handles(ListConfirmations)
async def list_confirmations(query: ListConfirmations, work: Work) -> Page[Confirmation]:
    waiting = _SHOWN.filter_by(account_id=work.actor.id, status="pending")
    waiting = waiting.where(confirmations.c.expires_at > work.now)
    paging = query.paging.model_copy(update={"limit": min(query.paging.limit, _PAGE_LIMIT)})
    return await work.db.page(Confirmation, waiting, confirmations.c.id, paging)
