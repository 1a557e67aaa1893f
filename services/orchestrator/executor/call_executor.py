"""Performs a call that a handler has recorded, and closes its run with the outcome."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Task, Work
from counterfoil_skills import Tool
from counterfoil_skills.tools import LEVELS
from orchestrator.agents import remote
from orchestrator.calls import recorder
from orchestrator.calls.turn import RecordedTurn
from orchestrator.executor import endings
from orchestrator.executor.endings import Ending
from orchestrator.executor.run_executor import TRIES, abandon
from orchestrator.records import history, run_rows
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations, tool_calls

feature = Feature()


class PerformCall(Task):
    call_id: UUID


async def give_up(task: PerformCall, error: str, work: Work[Orchestrator]) -> None:
    row = await run_rows.load_call(work.reads, task.call_id)
    await endings.end_open_calls(work, tool_calls.c.id == row.id)
    await abandon(work, row.id)
    run = await run_rows.load(work.db, row.run_id)
    await _close(work, run, row, Ending.refused(recorder.cut_off(row.tool_name)))


@feature.works(PerformCall, tries=TRIES, at_once=64, bounded=True, on_parked=give_up)
async def perform_call(task: PerformCall, lease: Lease[Orchestrator]) -> None:
    row = await run_rows.load_call(lease.reads, task.call_id)
    run = await run_rows.load(lease.reads, row.run_id)
    # An approval comes in a request of its own, and the run's trace goes on through it.
    with span("carry on", parent=run.trace if row.confirmation_id else None):
        turn = await RecordedTurn.begin(lease, run)
        try:
            tool = await _allowed(turn, row)
            if row.status == "running":
                row = await recorder.resume(turn, tool, row)
            reply = tool.reply_to(recorder.output_of(tool, row), run.language)
            ending = Ending.of(reply)
        except Refusal as refusal:
            if row.status == "running":
                row = await recorder.fail(turn, row, refusal)
            ending = Ending.refused(refusal)
        async with lease.step(last=True) as work:
            if row.tool_type == "a2a" and row.status == "succeeded":
                await history.remember(work.db, run, {row.tool_name: remote.memory_of(row)})
            await _close(work, run, row, ending)


async def _allowed(turn: RecordedTurn, row: CallRow) -> Tool[Any, Any]:
    """Checks the permission again, since roles and the registry may have changed."""
    if row.tool_type != "a2a":
        return await turn.allow(row.tool_name)
    return await turn.allow(await remote.tool_named(turn, row.tool_name))


async def _close(work: Work[Orchestrator], run: RunRow, row: CallRow, ending: Ending) -> None:
    await run_rows.lock(work.db, run.id)
    if ending.error and ending.error.code == ConfirmationVoid.code:
        spent = confirmations.update().filter_by(id=row.confirmation_id)
        await work.db.execute(spent.values(status="void"))
    # An agent's calls may overlap in its run. The last to end closes it.
    others = tool_calls.select().filter_by(run_id=run.id, status="running")
    level = max(row.permission_level, _level_of(run), key=LEVELS.index)
    columns: dict[str, object] = {"permission_level": level}
    if await work.db.value(others.limit(1)):
        columns |= {"status": "running", "closed_at": None}
    files = await endings.files_of(work.db, run.id)
    await endings.close(work, run, replace(ending, columns=columns | ending.columns), files)
    await work.db.execute(tool_calls.update().filter_by(id=row.id).values(answered=True))
    work.wake(row.id)


def _level_of(run: RunRow) -> Level:
    return "read" if run.permission_level == "forbidden" else run.permission_level
