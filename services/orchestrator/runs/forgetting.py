"""Old runs go, with their calls and confirmations. The claims and files that they made stay."""

from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.retention import DAILY, forget, history_begins
from orchestrator.tables import conversations, notifications, runs

feature = Feature()


@feature.repeats(every=DAILY)
async def forget_old_runs(lease: Lease) -> None:
    oldest = history_begins(lease)
    await forget(lease, notifications, notifications.c.created_at < oldest)
    await forget(lease, runs, runs.c.closed_at < oldest)
    await forget(lease, conversations, conversations.c.updated_at < oldest)
