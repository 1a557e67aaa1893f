"""Carries out a run: plans it, checks the permissions, calls the agent, and closes it."""

from dataclasses import replace
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import RunRevoked, ToolFailed
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Superseded, Work
from counterfoil_skills import AwaitsConfirmation, Reply
from orchestrator.agents.planner import RunPlan, plan_run
from orchestrator.calls.recorder import RetryCall
from orchestrator.calls.replay import Interrupted
from orchestrator.calls.turn import RecordedTurn
from orchestrator.executor import endings
from orchestrator.executor.endings import Ending
from orchestrator.executor.launch import ExecuteRun
from orchestrator.records import history, run_rows
from orchestrator.records.authority import require_authority
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import runs, tool_calls

feature = Feature()

TRIES = 5
_LISTED_TOOLS = 100


class NoFile(ToolFailed):
    code = "no_file"


async def abandon(work: Work[Orchestrator], run_id: UUID) -> None:
    """Closes a run that no try will come back to, and its descendants."""
    for run in await run_rows.open_family(work.db, run_id):
        await endings.end_open_calls(work, tool_calls.c.run_id == run.id)
        detail = Text("The run could not be finished. Its trace shows what was done.")
        await _close(work, run, Ending.refused(Interrupted(detail)))


async def give_up(task: ExecuteRun, error: str, work: Work[Orchestrator]) -> None:
    await abandon(work, task.run_id)


@feature.works(ExecuteRun, tries=TRIES, at_once=128, bounded=True, on_parked=give_up)
async def execute_run(task: ExecuteRun, lease: Lease[Orchestrator]) -> None:
    await execute(lease, await run_rows.load(lease.reads, task.run_id))


async def execute(lease: Lease[Orchestrator], run: RunRow, token_limit: int | None = None) -> None:
    if run.status != "running":
        return
    turn, plan = await RecordedTurn.begin(lease, run), None
    if token_limit is not None:
        turn.tokens.limit = token_limit
    if interrupted := run.used > 0:
        earlier = tool_calls.select().filter_by(run_id=run.id).order_by(tool_calls.c.id)
        turn.resume(await lease.reads.all(CallRow, earlier))
    called = False
    try:
        with as_refusals(but=(AwaitsConfirmation, RetryCall, Superseded)):
            plan = await plan_run(turn, await history.before(lease.reads, run))
            await plan.check_permissions(turn)
            called = True
            ending = await _call_agent(turn, plan)
    except AwaitsConfirmation as waiting:
        ending = Ending.awaiting(waiting)
    except Refusal as refusal:
        ending = Ending.refused(refusal)

    columns = _trace_columns(turn, plan, called) | ending.columns
    async with lease.step(last=not run.ancestors) as work:
        if interrupted:  # the agent may have taken another path, and left a call open
            for call_id in await endings.end_open_calls(work, tool_calls.c.run_id == run.id):
                await abandon(work, call_id)  # a child run has the id of the call that began it
        if plan and plan.memory_key and turn.memory is not None:
            await history.remember(work.db, run, {plan.memory_key: turn.memory})
        wrote = interrupted or any(call.files for call in turn.calls)
        await _close(work, run, replace(ending, columns=columns), may_have_files=wrote)


async def _call_agent(turn: RecordedTurn, plan: RunPlan) -> Ending:
    names = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": plan.agent}
    if turn.record.conversation_id:
        names["gen_ai.conversation.id"] = str(turn.record.conversation_id)
    with span(f"invoke_agent {plan.agent}", attributes=names):
        reply = await plan.answer(turn)
    if plan.wants_file and reply.status == "succeeded" and not any(c.files for c in turn.calls):
        answer = Text("No file was saved, so there is nothing to download. Please ask again.")
        error = NoFile(Text("The run has no export receipt.")).problem()
        return Ending(Reply(answer=answer, status="failed"), error)
    return Ending.of(reply.model_copy(update={"degraded": reply.degraded or plan.degraded}))


def _trace_columns(turn: RecordedTurn, plan: RunPlan | None, called: bool) -> dict[str, object]:
    columns: dict[str, object] = {"permission_level": turn.level, "tokens": turn.tokens.spent}
    if plan is None:
        return columns
    filtered = turn.offers.filtered()
    withheld = {item.name for item in filtered}
    offered = tuple(name for name in turn.offers.tool_names() if name not in withheld)
    tools = {"offered": offered[:_LISTED_TOOLS], "filtered": tuple(filtered[:_LISTED_TOOLS])}
    return columns | {
        "selected_agent": plan.agent if called else None,
        "parse": plan.parse,
        "route": plan.route.model_copy(update=tools),
    }


async def _close(
    work: Work[Orchestrator], run: RunRow, ending: Ending, *, may_have_files: bool = True
) -> None:
    files = await endings.files_of(work.db, run.id) if may_have_files else []
    if ending.waiting:
        await run_rows.lock(work.db, run.id)
        try:
            await require_authority(work.db, run)
            await endings.request_confirmation(work, run, ending.waiting)
        except RunRevoked as revoked:
            refused = Ending.refused(revoked)
            ending = replace(refused, columns=ending.columns | refused.columns)
    await endings.close(work, run, ending, files)
    if run.ancestors:
        await _return_unused_budget(work, run)


async def _return_unused_budget(work: Work, child: RunRow) -> None:
    used = await work.db.value(sa.select(runs.c.used).filter_by(id=child.id))
    settled = {"reserved": runs.c.reserved - child.budget, "used": runs.c.used + used}
    await work.db.execute(runs.update().filter_by(id=child.ancestors[-1]).values(settled))
