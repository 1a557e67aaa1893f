"""A run's course: parse, judge permission, choose the agent, call it or block, and close."""

from dataclasses import replace
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.orchestrator.calls import RunRevoked, ToolFailed
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Superseded, Work
from orchestrator.agents.choosing import Plan, choose
from orchestrator.calls.proposals import AwaitsConfirmation, ask_for
from orchestrator.calls.replay import Interrupted
from orchestrator.calls.wrapper import AskAgain
from orchestrator.hermes.results import announce
from orchestrator.phrases import say
from orchestrator.runs import closing, history, rows
from orchestrator.runs.authority import require_authority
from orchestrator.runs.closing import Ending
from orchestrator.runs.rows import CallRow, RunRow
from orchestrator.runs.starting import ConductRun
from orchestrator.runs.turn import Turn
from orchestrator.state import Orchestrator
from orchestrator.tables import runs, tool_calls
from orchestrator.tool import Reply

feature = Feature()

TRIES = 5
_LISTED = 100


class NoFile(ToolFailed):
    code = "no_file"


async def abandon(work: Work[Orchestrator], run_id: UUID) -> None:
    """Closes a run that no try will come back to, and its children."""
    family = sa.or_(runs.c.id == run_id, rows.descends_from(run_id))
    still_open = runs.select().where(family, runs.c.status == "running").order_by(runs.c.id.desc())
    for run in await work.db.all(RunRow, still_open):
        await closing.end_open_calls(work, tool_calls.c.run_id == run.id)
        refusal = Interrupted("The run could not be finished. Its trace shows what was done.")
        await _close(work, run, Ending.refused(refusal, run.language))


async def give_up(task: ConductRun, error: str, work: Work[Orchestrator]) -> None:
    await abandon(work, task.run_id)


@feature.works(ConductRun, tries=TRIES, at_once=128, bounded=True, on_parked=give_up)
async def conduct_run(task: ConductRun, lease: Lease[Orchestrator]) -> None:
    await conduct(lease, await rows.load(lease.reads, task.run_id))


async def conduct(lease: Lease[Orchestrator], run: RunRow, parent: Turn | None = None) -> None:
    if run.status != "running":
        return
    turn, plan = await Turn.begin(lease, run), None
    if parent:
        turn.token_cap = parent.token_cap - parent.tokens
    if interrupted := run.used > 0:
        earlier = tool_calls.select().filter_by(run_id=run.id).order_by(tool_calls.c.id)
        turn.resume(await lease.reads.all(CallRow, earlier))
    called = False
    try:
        with as_refusals(but=(AwaitsConfirmation, AskAgain, Superseded)):
            plan = await choose(turn, await history.before(lease.reads, run))
            await plan.judge(turn)
            called = True
            ending = await _call_agent(turn, plan)
    except AwaitsConfirmation as waiting:
        ending = Ending.awaiting(waiting, run.language)
    except Refusal as refusal:
        ending = Ending.refused(refusal, run.language)

    columns = _account_of(turn, plan, called) | ending.columns
    async with lease.step(last=not run.ancestors) as work:
        if interrupted:  # the agent may have taken another way, and left a call behind
            for call_id in await closing.end_open_calls(work, tool_calls.c.run_id == run.id):
                await abandon(work, call_id)  # a child run has the id of the call that began it
        if plan and plan.memory_key and turn.memory is not None:
            await history.remember(work.db, run, {plan.memory_key: turn.memory})
        wrote = interrupted or any(call.files for call in turn.calls)
        await _close(work, run, replace(ending, columns=columns), may_have_files=wrote)


async def _call_agent(turn: Turn, plan: Plan) -> Ending:
    names = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": plan.agent}
    if turn.run.conversation_id:
        names["gen_ai.conversation.id"] = str(turn.run.conversation_id)
    with span(f"invoke_agent {plan.agent}", attributes=names):
        reply = await plan.answer(turn)
    if plan.wants_file and reply.status == "succeeded" and not any(c.files for c in turn.calls):
        ending = Ending.refused(NoFile("The run has no export receipt."), turn.language)
        return replace(ending, reply=Reply(answer=say("no_file", turn.language), status="failed"))
    return Ending.of(reply.model_copy(update={"degraded": reply.degraded or plan.degraded}))


def _account_of(turn: Turn, plan: Plan | None, called: bool) -> dict[str, object]:
    columns: dict[str, object] = {"permission_level": turn.level, "tokens": turn.tokens}
    if plan is None:
        return columns
    filtered = turn.offers.filtered()
    withheld = {item.name for item in filtered}
    offered = tuple(name for name in turn.offers.tool_names() if name not in withheld)
    sifted = {"offered": offered[:_LISTED], "filtered": tuple(filtered[:_LISTED])}
    return columns | {
        "selected_agent": plan.agent if called else None,
        "parse": plan.parse,
        "route": plan.route.model_copy(update=sifted),
    }


async def _close(
    work: Work[Orchestrator], run: RunRow, ending: Ending, *, may_have_files: bool = True
) -> None:
    files = await closing.files_of(work.db, run.id) if may_have_files else []
    if ending.waiting:
        await rows.lock(work.db, run.id)
        try:
            await require_authority(work.db, run)
            await ask_for(work, run, ending.waiting)
        except RunRevoked as revoked:
            refused = Ending.refused(revoked, run.language)
            ending = replace(refused, columns=ending.columns | refused.columns)
    result = await closing.close(work, run, ending, files)
    if run.ancestors:
        await _settle_with_parent(work, run)
    elif run.source != "user_message" and not ending.reply.quiet:
        await announce(work, run, ending.reply.status, result)


async def _settle_with_parent(work: Work, child: RunRow) -> None:
    used = await work.db.value(sa.select(runs.c.used).filter_by(id=child.id))
    settled = {"reserved": runs.c.reserved - child.budget, "used": runs.c.used + used}
    await work.db.execute(runs.update().filter_by(id=child.ancestors[-1]).values(settled))
