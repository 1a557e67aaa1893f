"""Deletes old runs, conversations, notifications and workspaces. What the runs made stays."""

from datetime import timedelta

from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import delete_unreferenced
from counterfoil_runtime.retention import DAILY, delete_in_batches, history_cutoff
from orchestrator.state import Orchestrator
from orchestrator.tables import conversations, notifications, runs

feature = Feature()


@feature.repeats(every=DAILY)
async def forget_old_runs(lease: Lease) -> None:
    oldest = history_cutoff(lease)
    await delete_in_batches(lease, notifications, notifications.c.created_at < oldest)
    await delete_in_batches(lease, runs, runs.c.closed_at < oldest)
    await delete_in_batches(lease, conversations, conversations.c.updated_at < oldest)


@feature.repeats(every=3600)
async def delete_old_workspaces(lease: Lease[Orchestrator]) -> None:
    idle = timedelta(seconds=lease.state.settings.agent_run_idle_seconds)
    old = runs.update().where(runs.c.workspace.is_not(None), runs.c.closed_at < lease.now - idle)
    async with lease.step() as work:
        await work.db.execute(old.where(runs.c.checkpoint.is_(None)).values(workspace=None))
    await delete_unreferenced(lease, runs.c.workspace["key"].as_string())
