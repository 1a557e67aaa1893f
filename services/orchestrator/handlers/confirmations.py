"""Lists the confirmations that wait for a person, and takes that person's decision."""

from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.access import role_lacked
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    ConfirmationExpired,
    ConfirmationSpent,
    ConfirmationVoid,
    Decide,
    GetConfirmation,
    GetDecidedRun,
    ListConfirmations,
)
from counterfoil_contracts.orchestrator.runs import Confirmation, GetRun, Run
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from orchestrator.calls import recorder
from orchestrator.executor import waiting
from orchestrator.executor.call_executor import PerformCall
from orchestrator.handlers import privacy, run_queries
from orchestrator.records import run_rows
from orchestrator.records.confirmation_rows import ConfirmationRow, as_of, withdraw_notices
from orchestrator.records.run_rows import CallRow
from orchestrator.tables import confirmations, runs, tool_calls

feature = Feature()

_SHOWN = sa.select(*confirmations.c[*Confirmation.model_fields])


@feature.handles(Decide)
async def decide(command: Decide, work: Work) -> Done:
    asked = await _pending(work, command.confirmation_id)
    approves = command.decision == "approve"
    if approves and not asked.may_be_approved_by(work.actor):
        raise Forbidden(
            Text(
                "Nobody approves their own request. Another person with the role {role} must.",
                role=asked.approver,
            )
        )
    decided = confirmations.update().filter_by(id=asked.id).returning(confirmations)
    decided = decided.values(
        status="approved" if approves else "rejected",
        decided_at=work.now,
        decided_by=work.actor.party(),
        note=command.note.strip(),
    )
    asked = await work.db.one(ConfirmationRow, decided)
    await withdraw_notices(work.db, [asked])
    await (_start_call if approves else waiting.after_decline)(work, asked)
    return Done()


async def _start_call(work: Work, asked: ConfirmationRow) -> None:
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
        approved_by=asked.decided_by if asked.approver else None,
    )
    work.start(PerformCall(call_id=row.id))


async def _visible(work: Work, db: Db, id: UUID) -> ConfirmationRow:
    asked = await db.first(ConfirmationRow, confirmations.select().filter_by(id=id))
    if asked is None or not asked.is_visible_to(work.actor):
        raise NotFound(Text("You have no confirmation {id}.", id=id))
    return asked


async def _pending(work: Work, id: UUID) -> ConfirmationRow:
    """Locks the run, so that of simultaneous decisions and revocations only the first counts."""
    await run_rows.lock(work.db, (await _visible(work, work.db, id)).run_id)
    asked = await _visible(work, work.db, id)
    match as_of(asked, work.now).status:
        case "void":
            raise ConfirmationVoid(Text("What this confirmation was for has changed. Ask again."))
        case "approved":
            raise ConfirmationSpent(Text("This confirmation is already approved."))
        case "rejected":
            raise ConfirmationSpent(Text("This confirmation is already rejected."))
        case "expired":
            detail = Text("This confirmation has expired. Ask again for a new one.")
            raise ConfirmationExpired(detail)
    return asked


@feature.handles(GetDecidedRun)
async def get_decided_run(query: GetDecidedRun, work: Work) -> Run:
    asked = await _visible(work, work.reads, query.confirmation_id)
    its_call = tool_calls.select().filter_by(confirmation_id=asked.id)
    if asked.account_id == work.actor.id:
        run = await run_queries.get_run(GetRun(run_id=asked.run_id, wait=query.wait), work)
        call = await work.reads.first(CallRow, its_call)
    else:
        call = await work.until(
            asked.run_id,
            lambda: work.reads.first(CallRow, its_call),
            lambda call: call is None or call.answered,
            query.wait,
        )
        run = privacy.for_approver(await run_queries.view_of(work, asked.run_id), asked, call)
    if call and call.error and call.error.code == ConfirmationVoid.code and run.status != "running":
        raise ConfirmationVoid(call.error.detail, run_id=str(asked.run_id))
    return run


@feature.handles(GetConfirmation)
async def get_confirmation(query: GetConfirmation, work: Work) -> Confirmation:
    return as_of(await _visible(work, work.db, query.confirmation_id), work.now)


@feature.handles(ListConfirmations)
async def list_confirmations(query: ListConfirmations, work: Work) -> Page[Confirmation]:
    actor, columns = work.actor, confirmations.c
    pending = _SHOWN.where(waiting.PENDING, columns.expires_at > work.now)
    asked = await work.db.values(pending.with_only_columns(columns.approver).distinct())
    own = sa.and_(columns.approver.is_(None), columns.account_id == actor.id)
    others = sa.and_(
        columns.approver.in_([role for role in asked if role and not role_lacked(actor, role)]),
        columns.account_id != actor.id,
        columns.acted_by["id"].as_string().is_distinct_from(str(actor.id)),
    )
    return await work.db.page(Confirmation, pending.where(own | others), columns.id, query.paging)
