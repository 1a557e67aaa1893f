"""A run that waits for confirmations: asks for them, and goes on once all have been decided."""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.actors import Party
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ConfirmationRequested
from counterfoil_contracts.orchestrator.runs import Confirmation, Effect, Result
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Work
from counterfoil_skills import Reply
from counterfoil_skills.turn import ProposedCall
from orchestrator.executor import endings, statements
from orchestrator.executor.endings import Ending
from orchestrator.executor.launch import ExecuteRun
from orchestrator.records import confirmation_rows, effects, run_rows
from orchestrator.records.confirmation_rows import ConfirmationRow
from orchestrator.records.run_rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations, runs, tool_calls

feature = Feature()

PENDING = confirmations.c.status == sa.literal("pending", literal_execute=True)
"""With the value in the statement, so that PostgreSQL can use the partial index."""


async def request(
    work: Work[Orchestrator], run: RunRow, requester: Party, call: ProposedCall
) -> ConfirmationRow:
    """The confirmation is void from the start if the account is already waiting for this call."""
    tool, settings = call.tool, work.state.settings
    lasts = timedelta(days=settings.approval_days)
    if run.source == "user_message" and not tool.approver:
        lasts = timedelta(seconds=settings.confirmation_seconds)
    row = insert(confirmations).values(
        id=new_id(),
        run_id=run.id,
        account_id=run.account_id,
        acted_by=run.acted_by,
        tool=tool.name,
        tool_type=tool.kind,
        arguments=call.arguments.model_dump(mode="json"),
        expected_version=call.proposal.version,
        summary=call.proposal.summary,
        expires_at=work.now + lasts,
    )
    if tool.approver:
        row = row.values(approver=tool.approver, requested_by=requester, digest=_digest(run, call))
    new = row.on_conflict_do_nothing().returning(confirmations)
    if (asked := await work.db.first(ConfirmationRow, new)) is None:
        duplicate = row.values(status="void").returning(confirmations)
        return await work.db.one(ConfirmationRow, duplicate)
    work.publish(
        ConfirmationRequested(
            confirmation_id=asked.id,
            run_id=run.id,
            account_id=run.account_id,
            tool=tool.name,
            expires_at=asked.expires_at,
            by_agent=run.agent_key_id is not None,
            approver=tool.approver,
        )
    )
    return asked


def _digest(run: RunRow, call: ProposedCall) -> str:
    """With the account, since two people's requests for leave on the same day are not one."""
    arguments = call.arguments.model_dump(mode="json")
    identity = [str(run.account_id), call.tool.name, arguments, call.proposal.version]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def ending_for(pending: Sequence[Confirmation], shown: Result, done: Sequence[Effect]) -> Ending:
    """`shown` has the rest of the result, such as a `draft_payload`."""
    answer = Text.lines([shown.answer, statements.waiting_for(pending, done)])
    reply = Reply(**dict(shown) | {"answer": answer, "status": "blocked"})
    return Ending(reply, columns={"permission_level": "approval_required"})


async def after_decline(work: Work, asked: ConfirmationRow) -> None:
    """Follows a rejection or an expiry. The caller has locked the run."""
    run = await run_rows.load(work.db, asked.run_id)
    if run.checkpoint:
        await go_on(work, run)
    elif run.status != "running" and (asked.status == "rejected" or asked.approver):
        await end_with(work, run, Ending.refused(asked.refusal()))


async def end_with(work: Work, run: RunRow, ending: Ending, call_id: UUID | None = None) -> None:
    """For a run with no agent to go on: a direct call's, or one whose checkpoint was erased."""
    if run.agent_key_id is None:  # an outside agent's calls have nothing to do with each other
        if await _still_waits(work, run):
            return
        done = await effects.of_run(work.db, run.id)
        if any(effect.call_id != call_id for effect in done):
            ending = ending.stating(statements.what_happened(done))
    await endings.close(work, run, ending, await endings.files_of(work.db, run.id))


async def _still_waits(work: Work, run: RunRow) -> bool:
    """If it does, its answer now names only the confirmations that are left."""
    if pending := await confirmation_rows.pending(work.db, run.id):
        ending = ending_for(pending, Result(), await effects.of_run(work.db, run.id))
        await endings.record(work, run, ending, await endings.files_of(work.db, run.id))
    return bool(pending)


async def go_on(work: Work, run: RunRow) -> None:
    """Starts the run's agent again, unless a decision or an approved call is still outstanding."""
    unanswered = sa.select(tool_calls.c.id).filter_by(run_id=run.id, answered=False)
    if await work.db.value(unanswered.where(tool_calls.c.confirmation_id.is_not(None)).limit(1)):
        return
    if await _still_waits(work, run):
        return
    reopened = runs.update().filter_by(id=run.id).values(status="running", closed_at=None)
    await work.db.execute(reopened)
    work.start(ExecuteRun(run_id=run.id))


@feature.repeats(every=30)
async def expire_confirmations(lease: Lease) -> None:
    lapsed = (PENDING, confirmations.c.expires_at <= lease.now)
    waiting: list[UUID] = await lease.reads.values(
        sa.select(confirmations.c.run_id).where(*lapsed).distinct()
    )
    for run_id in waiting:
        async with lease.step() as work:
            await run_rows.lock(work.db, run_id)
            expire = confirmations.update().filter_by(run_id=run_id).where(*lapsed)
            expire = expire.values(status="expired").returning(confirmations)
            if expired := await work.db.all(ConfirmationRow, expire):
                await confirmation_rows.withdraw_notices(work.db, expired)
                await after_decline(work, expired[-1])
