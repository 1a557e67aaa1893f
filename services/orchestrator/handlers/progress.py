"""The query for a run's progress. It holds only what `privacy` shows to every reader of a run."""

import hashlib
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import to_json

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.progress import (
    CallProgress,
    GetRunProgress,
    RouteProgress,
    RunProgress,
)
from counterfoil_contracts.orchestrator.runs import CallStatus
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from counterfoil_skills.labels import first_sentence
from orchestrator.records import run_rows
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities, tool_calls

feature = Feature()

_LATEST_CALLS = (
    sa.select(
        *tool_calls.c["run_id", "id", "tool_name", "status", "duration_ms"],
        capabilities.c.description,
    )
    .outerjoin(capabilities, capabilities.c.name == tool_calls.c.tool_name)
    .where(tool_calls.c.run_id == sa.bindparam("run"))
    .order_by(tool_calls.c.id.desc())
    .limit(100)
)


class _Call(Model):
    run_id: UUID
    id: UUID
    tool_name: str
    status: CallStatus
    duration_ms: int | None
    description: str | None

    def label(self, state: Orchestrator) -> Text:
        if tool := state.tools.get(self.tool_name):
            return tool.label
        return first_sentence(self.description or "") or Text.verbatim(self.tool_name)


@feature.handles(GetRunProgress)
async def get_run_progress(query: GetRunProgress, work: Work[Orchestrator]) -> RunProgress:
    return await work.until(
        query.run_id,
        lambda: _progress(work, query.run_id),
        lambda progress: progress.status != "running" or progress.version != query.seen,
        query.wait,
    )


async def _progress(work: Work[Orchestrator], run_id: UUID) -> RunProgress:
    """The run is read first, so that one that has ended comes with all of its calls."""
    run = run_rows.require_visible(await run_rows.find(work.db, run_id), run_id, work)
    routed = run.route.chosen or run.route.reason
    route = RouteProgress(run_id=run_id, **dict(run.route)) if routed else None
    latest = await work.db.all(_Call, _LATEST_CALLS, {"run": run_id})
    calls = tuple(CallProgress(**dict(call), label=call.label(work.state)) for call in latest[::-1])
    version = hashlib.sha256(to_json([run.status, route, calls])).hexdigest()[:16]
    return RunProgress(run_id=run_id, status=run.status, route=route, calls=calls, version=version)
