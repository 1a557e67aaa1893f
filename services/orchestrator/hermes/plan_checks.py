"""Refuses a task that could only fail: one that names a routine, event, tool or LOB wrongly."""

from collections.abc import Sequence
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Step
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.lobs import GetLob
from counterfoil_contracts.validation import invalid_field
from counterfoil_runtime.work import Work
from counterfoil_skills import Tool
from orchestrator.executor.task_requests import REFERENCE, texts_in
from orchestrator.registry.event_types import require_event
from orchestrator.registry.offers import Offers
from orchestrator.registry.roles import require_known
from orchestrator.state import Orchestrator


async def check_plan(plan: TaskPlan, work: Work[Orchestrator]) -> None:
    """The account's roles are left to each run, since they may change."""
    state = work.state
    if plan.routine and not state.routine(plan.routine):
        known = sorted(name for skill in state.skills.values() for name in skill.routines)
        raise invalid_field("routine", Text("the routines are {names}", names=known))
    await require_known(work, "notify_role", plan.notify_role)
    fields: Sequence[str] = ()
    if (event_type := plan.event_type()) is not None:
        fields = require_event(state, event_type, field="event").field_paths()
    _check_references("message", plan.message, fields)
    offers = await Offers.load(work.reads, state, work.actor)
    for index, step in enumerate(plan.steps):
        _check_step(f"steps.{index}", step, fields, offers)
    if plan.lob:
        try:
            await work.ask(GetLob(lob=plan.lob))
        except NotFound as refusal:
            raise invalid_field("lob", refusal.detail) from None


def _check_step(place: str, step: Step, fields: Sequence[str], offers: Offers) -> None:
    if step.tool not in offers.tool_names():
        cause = Text("There is no tool {name}. GET /api/v1/tools lists yours.", name=step.tool)
        raise invalid_field(f"{place}.tool", cause)
    from_event = {path: text for path, text in texts_in(step.arguments) if REFERENCE.search(text)}
    for path, text in from_event.items():
        _check_references(f"{place}.arguments.{path}", text, fields)
        if not REFERENCE.fullmatch(text):
            cause = Text("an event's field must be the whole value, with no text around it")
            raise invalid_field(f"{place}.arguments.{path}", cause)
    if not offers.why_not(step.tool):
        _check_arguments(place, step, offers.tool(step.tool), list(from_event))


def _check_arguments(place: str, step: Step, tool: Tool[Any, Any], from_event: list[str]) -> None:
    """A value that the event will give can't be checked yet, but its name can."""
    try:
        tool.read_arguments(step.arguments)
    except InvalidRequest as refusal:
        errors = refusal.members.get("errors")
        if errors is None:
            raise invalid_field(f"{place}.arguments", refusal.detail) from None
        unsure = {*from_event, "body"} if from_event else set()  # `body` is a rule on several
        if wrong := next((error for error in errors if error["field"] not in unsure), None):
            field = f"{place}.arguments.{wrong['field']}".removesuffix(".body")
            raise invalid_field(field, wrong["detail"]) from None


def _check_references(place: str, text: str, fields: Sequence[str]) -> None:
    for name in REFERENCE.findall(text):
        if not fields:
            raise invalid_field(place, Text("this task has no event whose fields it could use"))
        if name not in fields:
            raise invalid_field(place, Text("the event's fields are {names}", names=fields))
