"""Performs a call that a handler has recorded. Its run then goes on, or ends with the outcome."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from counterfoil_contracts.i18n import Text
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
from orchestrator.calls.outages import wait_out
from orchestrator.calls.turn import RecordedTurn
from orchestrator.executor import endings, waiting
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
    await _close(work, row, Ending.refused(recorder.cut_off(row.tool_name)))


@feature.works(PerformCall, tries=TRIES, at_once=64, bounded=True, on_parked=give_up)
async def perform_call(task: PerformCall, lease: Lease[Orchestrator]) -> None:
    row = await run_rows.load_call(lease.reads, task.call_id)
    run = await run_rows.load(lease.reads, row.run_id)
    # An approval comes in a request of its own, and the run's trace goes on through it.
    with span("carry on", parent=run.trace if row.confirmation_id else None):
        turn = await RecordedTurn.begin_try(lease, run)
        try:
            tool = await wait_out(lambda: _allowed(turn, row), lease.state.settings.outage_seconds)
            if row.status == "running":
                row = await recorder.resume(turn, tool, row)
            reply = tool.reply_to(recorder.output_of(tool, row))
            ending = Ending.of(reply)
        except Refusal as refusal:
            cause = refusal
            if row.status == "running":
                cause = recorder.cut_off(row.tool_name) if row.may_have_written else refusal
                row = await recorder.fail(turn, row, cause)
            ending = Ending.refused(cause)
        async with lease.step(last=True) as work:
            if row.error:
                await abandon(work, row.id)  # a child run has the id of the call that began it
            if row.tool_type == "a2a" and row.status == "succeeded":
                await history.remember(work.db, run, {row.tool_name: remote.memory_of(row)})
            await _close(work, row, ending)


async def _allowed(turn: RecordedTurn, row: CallRow) -> Tool[Any, Any]:
    """Checks the permission again, since roles and the registry may have changed."""
    named = await remote.tool_named(turn, row.tool_name) if row.tool_type == "a2a" else None
    tool: Tool[Any, Any] = await turn.allow(named or row.tool_name)
    if tool.approver and not row.approved_by and not row.dispatched:
        raise ConfirmationVoid(Text("It now needs the approval of another person. Ask again."))
    return tool


async def _close(work: Work[Orchestrator], row: CallRow, ending: Ending) -> None:
    await run_rows.lock(work.db, row.run_id)
    run = await run_rows.load(work.db, row.run_id)
    if ending.error and ending.error.code == ConfirmationVoid.code:
        spent = confirmations.update().filter_by(id=row.confirmation_id)
        await work.db.execute(spent.values(status="void"))
    await work.db.execute(tool_calls.update().filter_by(id=row.id).values(answered=True))
    work.wake(row.id)
    work.wake(run.id)
    if run.checkpoint:
        await waiting.go_on(work, run)
        return
    level = max(row.permission_level, _level_of(run), key=LEVELS.index)
    ending = replace(ending, columns={"permission_level": level} | ending.columns)
    # An agent's calls may overlap in its run. The last to end closes it.
    others = tool_calls.select().filter_by(run_id=run.id, status="running")
    if await work.db.value(others.limit(1)):
        still_open = ending.columns | {"status": "running", "closed_at": None}
        files = await endings.files_of(work.db, run.id)
        await endings.record(work, run, replace(ending, columns=still_open), files)
    else:
        await waiting.end_with(work, run, ending, row.id)


def _level_of(run: RunRow) -> Level:
    return "read" if run.permission_level == "forbidden" else run.permission_level
