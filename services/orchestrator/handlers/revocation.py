"""Revokes a run: its pending confirmations become void, and its files are withdrawn."""

from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import WithdrawOrigins
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import RunRevoked
from counterfoil_contracts.orchestrator.runs import Confirmation, RevokeRun
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work
from orchestrator.executor import waiting
from orchestrator.executor.endings import Ending
from orchestrator.records import checkpoints, confirmation_rows, origins, run_rows
from orchestrator.tables import confirmations, runs

feature = Feature()


class WithdrawFiles(Task):
    run_id: UUID


@feature.handles(RevokeRun)
async def revoke_run(command: RevokeRun, work: Work) -> Done:
    found = await run_rows.find(work.db, command.run_id)
    run = run_rows.require_visible(found, command.run_id, work)
    revoke = runs.update().filter_by(id=run.id)
    await work.db.execute(revoke.values(revoked=True, agent_key_id=None))
    pending = confirmations.update().filter_by(run_id=run.id, status="pending")
    void = pending.values(status="void").returning(confirmations)
    voided = await work.db.all(Confirmation, void)
    await confirmation_rows.withdraw_notices(work.db, voided)
    await checkpoints.erase(work.db, sa.select(runs.c.id).filter_by(id=run.id))
    if voided and (run := await run_rows.load(work.db, run.id)).status == "blocked":
        await waiting.end_with(work, run, Ending.refused(RunRevoked(Text("The run was revoked."))))
    work.start(WithdrawFiles(run_id=run.id))
    return Done()


@feature.works(WithdrawFiles)
async def withdraw_files(task: WithdrawFiles, lease: Lease) -> None:
    receipts = (origins.run_receipt(task.run_id),)
    await lease.ask(WithdrawOrigins(receipt_ids=receipts, reason="authority"), id=lease.id)
