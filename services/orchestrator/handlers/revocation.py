"""Revokes a run: its pending confirmations become void, and its files are withdrawn."""

from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import WithdrawOrigins
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import RunRevoked
from counterfoil_contracts.orchestrator.runs import RevokeRun
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work
from orchestrator.executor import waiting
from orchestrator.executor.endings import Ending
from orchestrator.records import checkpoints, origins, run_rows
from orchestrator.tables import confirmations, runs

feature = Feature()


class WithdrawFiles(Task):
    run_id: UUID


@feature.handles(RevokeRun)
async def revoke_run(command: RevokeRun, work: Work) -> Done:
    run = await run_rows.find(work.db, command.run_id)
    if run is None or not run_rows.may_see(run, work.actor, work.sender):
        raise NotFound(Text("You have no run {id}.", id=command.run_id))
    revoke = runs.update().filter_by(id=run.id)
    await work.db.execute(revoke.values(revoked=True, agent_key_id=None))
    pending = confirmations.update().filter_by(run_id=run.id, status="pending")
    voided = await work.db.execute(pending.values(status="void"))
    await checkpoints.erase(work.db, sa.select(runs.c.id).filter_by(id=run.id))
    if voided.rowcount and (run := await run_rows.load(work.db, run.id)).status == "blocked":
        await waiting.end_with(work, run, Ending.refused(RunRevoked(Text("The run was revoked."))))
    work.start(WithdrawFiles(run_id=run.id))
    return Done()


@feature.works(WithdrawFiles)
async def withdraw_files(task: WithdrawFiles, lease: Lease) -> None:
    receipts = (origins.run_receipt(task.run_id),)
    await lease.ask(WithdrawOrigins(receipt_ids=receipts, reason="authority"), id=lease.id)
