"""`admin` may see the steps of anyone's run, but not its private files and drafts."""

from typing import TypeVar

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Result, Run, RunTrace, ToolCall
from counterfoil_contracts.refusals import Problem
from counterfoil_runtime.work import Work
from orchestrator.records.run_rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations, tool_calls

View = TypeVar("View", bound=Run)


async def for_reader(view: View, run: RunRow, work: Work[Orchestrator]) -> View:
    took_part = work.actor.id in (run.account_id, run.acted_by and run.acted_by.id)
    if took_part or not await _is_private(run, work):
        return view
    note = Text("This is private to the run's account.")
    hidden: dict[str, object] = {
        "result": Result(answer=note, files=view.result.files, degraded=view.result.degraded),
        "route_reason": run.route.reason or note,
        "confirmation": view.confirmation
        and view.confirmation.model_copy(update={"summary": note}),
    }
    if isinstance(view, RunTrace):
        hidden |= {
            "semantic_parse": run.parse and run.parse.model_copy(update={"slots": {}}),
            "tool_calls": tuple(_without_values(call, note) for call in view.tool_calls),
            "error_message": view.error_message and note,
        }
    return view.model_copy(update=hidden)


async def _is_private(run: RunRow, work: Work[Orchestrator]) -> bool:
    """A run is judged as a whole, since any call may be given what another has read."""
    state = work.state
    chosen = state.skills.get(run.parse.scenario or "") if run.parse else None
    if run.ancestors or run.context.attachment_ids or (chosen and chosen.private):
        return True
    called = sa.select(tool_calls.c.tool_name).filter_by(run_id=run.id)
    proposed = sa.select(confirmations.c.tool).filter_by(run_id=run.id)
    names = {*await work.db.values(called.union(proposed)), *(s.tool for s in run.context.steps)}
    # A built-in tool of no skill works on the run's workspace and files.
    skills = (state.skill_with(name) for name in names & state.tools.keys())
    return any(skill is None or skill.private for skill in skills)


def _without_values(call: ToolCall, note: Text) -> ToolCall:
    error = call.error and Problem(
        **call.error.model_dump(include={"status", "code", "title"}), detail=note
    )
    return call.model_copy(update={"request_json": None, "response_json": None, "error": error})
