"""What others see of a run: `admin` its steps but nothing private, an approver only one call."""

from typing import TypeVar

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import (
    Confirmation,
    Result,
    Run,
    RunStatus,
    RunTrace,
    ToolCall,
)
from counterfoil_contracts.refusals import Problem
from counterfoil_runtime.work import Work
from orchestrator.records.confirmation_rows import ConfirmationRow
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations, tool_calls

View = TypeVar("View", bound=Run)


async def for_reader(view: View, run: RunRow, work: Work[Orchestrator]) -> View:
    if run.was_asked_by(work.actor) or not await _is_private(run, work):
        return view
    note = Text("This is private to the run's account.")
    blank = {"summary": note, "note": ""}
    effects = tuple(each.model_copy(update={"summary": note}) for each in view.result.effects)
    shown = view.result
    hidden: dict[str, object] = {
        "result": Result(answer=note, effects=effects, files=shown.files, degraded=shown.degraded),
        "route_reason": run.route.reason or note,
        "confirmation": view.confirmation and view.confirmation.model_copy(update=blank),
        "confirmations": tuple(each.model_copy(update=blank) for each in view.confirmations),
    }
    if isinstance(view, RunTrace):
        hidden |= {
            "semantic_parse": run.parse and run.parse.model_copy(update={"slots": {}}),
            "tool_calls": tuple(_without_values(call, note) for call in view.tool_calls),
            "model_calls": tuple(c.model_copy(update={"objections": ()}) for c in view.model_calls),
            "error_message": view.error_message and note,
        }
    return view.model_copy(update=hidden)


def for_approver(view: Run, asked: ConfirmationRow, call: CallRow | None) -> Run:
    """The run as if it consisted of this call. Its answer may hold what the approver can't read."""
    status: RunStatus = "blocked"
    answer = Text("Rejected, and not done: {summary}", summary=asked.summary)
    # A remote agent may take a message and not do what it asks, which the call's summary tells.
    delivery = call.summary if call and call.tool_type == "a2a" else None
    if call and not call.answered:
        status, answer = "running", Text.verbatim("")
    elif call and call.error:
        status, answer = "failed", Text("Approved, but it failed. {cause}", cause=call.error.detail)
    elif delivery:
        status, answer = "succeeded", delivery
    elif call:
        status, answer = "succeeded", Text("Approved, and done: {summary}", summary=asked.summary)
    effects = tuple(
        each.model_copy(update={"summary": delivery or asked.summary})
        for each in view.result.effects
        if call and each.call_id == call.id
    )
    return view.model_copy(
        update={
            "conversation_id": None,
            "route_reason": Text.verbatim(""),
            "status": status,
            "result": Result(answer=answer, effects=effects),
            "requires_confirmation": False,
            "confirmation": Confirmation(**dict(asked)),
            "confirmations": (),
            "trace_summary": view.trace_summary.model_copy(update={"changes": ()}),
        }
    )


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
