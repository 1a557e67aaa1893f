"""Calls that come with no message: a person's own, and an outside agent's."""

import io
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter

from counterfoil_contracts.orchestrator.calls import (
    MAX_ARGUMENT_BYTES,
    CallStarted,
    CallTool,
    ListTools,
    OfferedTool,
)
from counterfoil_contracts.orchestrator.runs import Json, RouteRecord
from counterfoil_contracts.refusals import TooLarge
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.agents.choosing import USER_AGENT
from orchestrator.calls import wrapper
from orchestrator.calls.performing import PerformCall
from orchestrator.calls.proposals import AwaitsConfirmation, ask_for, propose
from orchestrator.inbox.sending import Notice, notify
from orchestrator.phrases import Text, say
from orchestrator.registry.offers import Offers
from orchestrator.runs import closing, rows
from orchestrator.runs.closing import Ending
from orchestrator.runs.rows import RunRow
from orchestrator.runs.turn import Turn
from orchestrator.state import Orchestrator
from orchestrator.tables import runs
from orchestrator.tool import Tool

feature = Feature()


@feature.handles(ListTools)
async def list_tools(query: ListTools, work: Work[Orchestrator]) -> Page[OfferedTool]:
    offers = await Offers.load(work.db, work.state, work.actor)
    listed = (
        OfferedTool(
            name=t.name, description=t.description, level=t.level, input_schema=t.input_schema()
        )
        for t in offers.tools()
    )
    return Page(items=tuple(listed))


@feature.handles(CallTool)
async def call_tool(command: CallTool, work: Work[Orchestrator]) -> CallStarted:
    by_agent = command.by_agent or work.actor.kind != "person"
    route = RouteRecord(reason="An agent's call." if by_agent else "A person's direct call.")
    run = rows.new_run(work, new_id(), work.actor.id, route=route, selected_agent=USER_AGENT)
    turn = await Turn.begin(work, run)
    tool: Tool[Any, Any] = await turn.allow(command.tool)
    arguments = tool.read_arguments(await _arguments(command, work))
    waiting = None
    if by_agent and tool.level == "approval_required":
        waiting = AwaitsConfirmation(tool, arguments, await propose(turn, tool, arguments))

    if by_agent:
        run = await _agents_run(work, run)
    else:
        await rows.record(work.db, run)
    if waiting:
        return await _wait_for_the_owner(work, run, waiting)
    given = arguments.model_dump(mode="json")
    row = await wrapper.record(work, run.id, tool.name, tool.kind, tool.level, given)
    work.start(PerformCall(call_id=row.id))
    return CallStarted(run_id=run.id, call_id=row.id)


async def _arguments(command: CallTool, work: Work) -> Json:
    if (blob := command.staged_arguments) is None:
        return command.arguments
    if blob.size > MAX_ARGUMENT_BYTES:
        raise TooLarge(f"A tool's arguments may have at most {MAX_ARGUMENT_BYTES:,} bytes.")
    await work.objects.transit.get(blob, sink := io.BytesIO())
    return TypeAdapter(Json).validate_json(sink.getvalue())


async def _agents_run(work: Work[Orchestrator], fresh: RunRow) -> RunRow:
    """One key's calls share a run, so that what it exports carries all that it has read."""
    settings, key_id = work.state.settings, work.actor.key_id or work.actor.id
    await work.db.lock("agent", key_id)
    shared = runs.update().filter_by(agent_key_id=key_id)
    idle = runs.c.closed_at < work.now - timedelta(seconds=settings.agent_run_idle_seconds)
    await work.db.execute(shared.where(idle).values(agent_key_id=None))
    reopened = shared.values(status="running", closed_at=None).returning(runs)
    if run := await work.db.first(RunRow, reopened):
        return run
    run = fresh.model_copy(update={"agent_key_id": key_id, "budget": settings.agent_run_tool_calls})
    await rows.record(work.db, run)
    return run


async def _wait_for_the_owner(
    work: Work[Orchestrator], run: RunRow, waiting: AwaitsConfirmation
) -> CallStarted:
    confirmation = await ask_for(work, run, waiting)
    files = await closing.files_of(work.db, run.id)
    await closing.close(work, run, Ending.awaiting(waiting, run.language), files)
    notice = Notice(
        kind="confirmation",
        title=say.both("awaits_title"),
        body=Text.verbatim(confirmation.summary),
        link=confirmation.url,
    )
    notify(work, notice, accounts=[run.account_id])
    return CallStarted(run_id=run.id, call_id=None, confirmation=confirmation)
