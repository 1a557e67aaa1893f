"""Carries out a run: plans it, checks the permissions, calls the agent, and closes it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import Interrupted, RunRevoked, ToolFailed
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Work
from counterfoil_skills import AwaitsConfirmation, Reply
from counterfoil_skills.turn import ProposedCall
from orchestrator.agents.planner import RunPlan, plan_run
from orchestrator.calls.outages import END_THE_TRY, OUTAGES, TryAgain
from orchestrator.calls.turn import RecordedTurn
from orchestrator.executor import endings, statements, waiting
from orchestrator.executor.endings import Ending
from orchestrator.executor.launch import ExecuteRun
from orchestrator.records import effects, history, model_calls, run_rows
from orchestrator.records.authority import require_authority
from orchestrator.records.run_rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import runs, tool_calls

feature = Feature()

TRIES = 5
_LISTED_TOOLS = 100
_UPDATE = runs.update().where(runs.c.id == sa.bindparam("run"))


class NoFile(ToolFailed):
    code = "no_file"


async def abandon(work: Work[Orchestrator], run_id: UUID) -> None:
    """Closes a run that no try will come back to, and its descendants."""
    for run in await run_rows.open_family(work.db, run_id):
        await endings.end_open_calls(work, tool_calls.c.run_id == run.id)
        detail = Text("The run could not be finished. Its trace shows what was done.")
        await _close(work, run, Ending.refused(Interrupted(detail)))
        await model_calls.forget_exchanges(work.db, run.id)


async def give_up(task: ExecuteRun, error: str, work: Work[Orchestrator]) -> None:
    await abandon(work, task.run_id)


@feature.works(ExecuteRun, tries=TRIES, at_once=128, bounded=True, on_parked=give_up)
async def execute_run(task: ExecuteRun, lease: Lease[Orchestrator]) -> None:
    run = await run_rows.load(lease.reads, task.run_id)
    # A decision comes in a request of its own, and the run's trace goes on through it.
    with span("carry on", parent=run.trace) if run.checkpoint else nullcontext():
        await execute(lease, run)


async def execute(lease: Lease[Orchestrator], run: RunRow, token_limit: int | None = None) -> None:
    if run.status != "running":
        return
    turn, plan = await RecordedTurn.begin_try(lease, run), None
    if token_limit is not None:
        turn.tokens.limit = token_limit
    if resumed := turn.resumed:
        await turn.resume()
    called = False
    outcome: Ending | AwaitsConfirmation
    try:
        with as_refusals(but=(AwaitsConfirmation, *END_THE_TRY)):
            plan = await plan_run(turn, await history.before(lease.reads, run))
            await plan.check_permissions(turn)
            called = True
            await _save_plan(turn, plan)
            outcome = await _call_agent(turn, plan)
    except AwaitsConfirmation as paused:
        outcome = paused
    except Refusal as refusal:
        if _is_worth_another_try(turn, refusal):
            raise TryAgain(refusal.detail) from refusal
        outcome = Ending.refused(refusal)

    columns = _trace_columns(turn, plan, called)
    async with lease.step(last=not run.ancestors) as work:
        if resumed:  # the agent may have taken another path, and left a call open
            for call_id in await endings.end_open_calls(work, tool_calls.c.run_id == run.id):
                await abandon(work, call_id)  # a child run has the id of the call that began it
        outdated = resumed and await history.has_moved_on(work.db, run)
        if plan and plan.memory_key and turn.memory is not None and not outdated:
            await history.remember(work.db, run, {plan.memory_key: turn.memory})
        wrote = resumed or turn.level != "read" or any(call.files for call in turn.calls)
        if isinstance(outcome, AwaitsConfirmation):
            await _pause(work, turn, outcome.calls, columns)
        else:
            ending = await _with_statement(work, turn, outcome, wrote)
            await _close(work, run, replace(ending, columns=columns | ending.columns), wrote=wrote)
            if turn.asked_a_model:
                await model_calls.forget_exchanges(work.db, run.id)


def _is_worth_another_try(turn: RecordedTurn, refusal: Refusal) -> bool:
    """An outage is, unless a call has ended with it: that has waited, and would be replayed."""
    recorded = any(call.error and call.error.code == refusal.code for call in turn.calls)
    return isinstance(refusal, OUTAGES) and not recorded and turn.lease.tries < TRIES


async def _save_plan(turn: RecordedTurn, plan: RunPlan) -> None:
    """Also shows the route to whoever follows the run's progress."""
    if turn.record.checkpoint is None:
        planned = {"checkpoint": plan.checkpoint, "parse": plan.parse, "route": plan.route}
        async with turn.lease.step() as work:
            await work.db.execute(_UPDATE, {"run": turn.record.id} | planned)
            work.wake(turn.record.id)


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
    columns: dict[str, object] = {
        "permission_level": turn.level,
        "tokens": max(turn.tokens.spent, turn.record.tokens),
    }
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


async def _with_statement(work: Work, turn: RecordedTurn, ending: Ending, wrote: bool) -> Ending:
    """States what happened if a model took part, or if the answer may leave a write unmentioned."""
    unmentioned = any(row.permission_level != "read" for row in turn.replay.left.values())
    if not (turn.asked_a_model or unmentioned or ending.cut_short):
        return ending
    done = await effects.of_run(work.db, turn.record.id) if wrote else ()
    if turn.asked_a_model:
        failed = [call for call in turn.calls if call.status == "failed" and effects.is_write(call)]
        return ending.stating(statements.what_happened(done, turn.replay.declined, failed))
    return ending.stating(statements.what_happened(done)) if done else ending


async def _pause(
    work: Work[Orchestrator],
    turn: RecordedTurn,
    calls: Sequence[ProposedCall],
    columns: dict[str, object],
) -> None:
    run = turn.record
    await run_rows.lock(work.db, run.id)
    try:
        await require_authority(work.db, run)
    except RunRevoked as revoked:
        refused = Ending.refused(revoked)
        await _close(work, run, replace(refused, columns=columns | refused.columns))
        return
    asked = [await waiting.request(work, run, turn.actor.party(), call) for call in calls]
    if not (pending := [each for each in asked if each.status == "pending"]):
        await waiting.go_on(work, run)
        return
    shown = calls[0].proposal.shown if len(calls) == 1 else Reply()
    ending = waiting.ending_for(pending, shown, await effects.of_run(work.db, run.id))
    files = await endings.files_of(work.db, run.id)
    await endings.close(work, run, replace(ending, columns=columns | ending.columns), files)


async def _close(work: Work, run: RunRow, ending: Ending, *, wrote: bool = True) -> None:
    files = await endings.files_of(work.db, run.id) if wrote else []
    for_good = replace(ending, columns=ending.columns | {"checkpoint": None})
    await endings.close(work, run, for_good, files)
    if run.ancestors:
        await _return_unused_budget(work, run)


async def _return_unused_budget(work: Work, child: RunRow) -> None:
    used = await work.db.value(sa.select(runs.c.used).filter_by(id=child.id))
    settled = {"reserved": runs.c.reserved - child.budget, "used": runs.c.used + used}
    await work.db.execute(runs.update().filter_by(id=child.ancestors[-1]).values(settled))
