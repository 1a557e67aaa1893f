"""Tool calls that come with no message: a person's own, and an outside agent's."""

import io
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    MAX_ARGUMENT_BYTES,
    CallOutcome,
    CallStarted,
    CallTool,
    GetCall,
    ListTools,
    OfferedTool,
)
from counterfoil_contracts.orchestrator.runs import GetRun, Json, RouteRecord
from counterfoil_contracts.refusals import TooLarge
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from counterfoil_skills import Tool
from counterfoil_skills.turn import ProposedCall
from orchestrator.agents.planner import USER_AGENT
from orchestrator.calls import recorder
from orchestrator.calls.turn import RecordedTurn
from orchestrator.executor import endings, waiting
from orchestrator.executor.call_executor import PerformCall
from orchestrator.executor.launch import chosen_language, new_run
from orchestrator.handlers.run_queries import abridged, get_run
from orchestrator.records import run_rows
from orchestrator.records.confirmation_rows import as_of
from orchestrator.records.run_rows import RunRow
from orchestrator.registry.offers import Offers
from orchestrator.state import Orchestrator
from orchestrator.tables import runs

feature = Feature()

_OUTPUT_BYTES = 160_000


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
    reason = Text("An agent's call.") if by_agent else Text("A person's direct call.")
    language = await chosen_language(work.reads, work.actor.id) or command.reader_language
    run = new_run(
        work,
        new_id(),
        work.actor.id,
        route=RouteRecord(reason=reason),
        selected_agent=USER_AGENT,
        language=language or work.state.settings.language,
    )
    turn = await RecordedTurn.begin(work, run)
    tool: Tool[Any, Any] = await turn.allow(command.tool)
    arguments = tool.read_arguments(await _arguments(command, work))
    proposed = None
    if tool.approver or (by_agent and tool.level == "approval_required"):
        proposed = await turn.propose(tool, arguments)

    if by_agent:
        run = await _agents_run(work, run)
    else:
        await run_rows.insert(work.db, run)
    if proposed:
        return await _wait(work, run, proposed)
    given = arguments.model_dump(mode="json")
    row = await recorder.record(work, run.id, tool.name, tool.kind, tool.level, given)
    work.start(PerformCall(call_id=row.id))
    return CallStarted(run_id=run.id, call_id=row.id)


async def _arguments(command: CallTool, work: Work) -> Json:
    if (blob := command.staged_arguments) is None:
        return command.arguments
    if blob.size > MAX_ARGUMENT_BYTES:
        raise TooLarge(
            Text(
                "A tool's arguments may have at most {limit:number} bytes.",
                limit=MAX_ARGUMENT_BYTES,
            )
        )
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
    await run_rows.insert(work.db, run)
    return run


async def _wait(work: Work[Orchestrator], run: RunRow, call: ProposedCall) -> CallStarted:
    asked = await waiting.request(work, run, work.actor.party(), call)
    if asked.status != "pending":
        raise asked.refusal()
    ending = waiting.ending_for([asked], call.proposal.shown, done=())
    await endings.close(work, run, ending, await endings.files_of(work.db, run.id))
    return CallStarted(run_id=run.id, call_id=None, confirmation=as_of(asked, work.now))


@feature.handles(GetCall)
async def get_call(query: GetCall, work: Work) -> CallOutcome:
    row = await work.until(
        query.call_id,
        lambda: run_rows.load_call(work.reads, query.call_id),
        lambda row: row.answered,
        query.wait,
    )
    run = await get_run(GetRun(run_id=row.run_id), work)
    output = abridged(row.response_json, _OUTPUT_BYTES, query.reader_language or "en")
    status = row.status if row.answered else "running"  # its run's result is not written yet
    return CallOutcome(call_id=row.id, status=status, output=output, error=row.error, run=run)
