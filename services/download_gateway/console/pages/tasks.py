from collections.abc import Mapping, Sequence
from uuid import UUID

from fastapi import Request, Response

from counterfoil_contracts.console import run_page
from counterfoil_contracts.download_gateway import ListAccounts
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import StartRun
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    EditTask,
    GetTask,
    ListDeadlines,
    ListTasks,
    SetDeadline,
    StandingTask,
    TaskChanges,
    read_step,
    step_line,
)
from counterfoil_contracts.orchestrator.webhooks import ListEventTypes
from counterfoil_contracts.supervisor_router.lobs import ListLobs
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Paging
from download_gateway import parties
from download_gateway.console.event_choices import event_choices
from download_gateway.console.forms import (
    FormModel,
    Multiline,
    Posted,
    lines_of,
    time_zones,
    without_blanks,
)
from download_gateway.console.role_choices import role_choices
from download_gateway.console.routing import section_router
from download_gateway.console.terms import TERMS
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.caller import WantedPage
from download_gateway.http.strictness import reads_form

router = section_router("tasks")


_STEPS = ":steps"  # offered among the routines


class _TaskForm(FormModel):
    name: str = ""
    routine: str | None = None
    message: Multiline = ""
    lob: str | None = None
    steps: Multiline = ""
    event: str | None = None
    cron: str | None = None
    time_zone: str | None = None
    account_id: UUID | None = None
    notify_role: str | None = None

    def plan(self) -> dict[str, object]:
        """The browser also sends the fields that the choices have hidden."""
        has_steps, asks = self.routine == _STEPS, self.routine is None
        steps = tuple(map(read_step, lines_of(self.steps))) if has_steps else ()
        if has_steps and not steps:
            raise invalid_field("steps", Text("this is required"))
        return dict(self) | {
            "routine": None if has_steps else self.routine,
            "steps": steps,
            "message": self.message if asks else "",
            "lob": self.lob if asks else None,
            "cron": None if self.event else self.cron,
        }


@router.get("")
async def list_tasks(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    tasks = await visitor.ask(ListTasks(paging=paging))
    accounts = {task.account_id for task in tasks.items}
    return visitor.render(
        "system/tasks.html",
        tasks=tasks,
        names=await parties.names(visitor.gateway.runtime.ledger, accounts),
        deadlines=await visitor.ask(ListDeadlines()),
        **await _form_values(visitor, None),
    )


@router.post("")
async def create_task(form: Posted[_TaskForm], visitor: CurrentVisitor) -> Response:
    await visitor.ask(CreateTask.model_validate(form.plan()))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/deadlines", openapi_extra=reads_form(*SetDeadline.model_fields))
async def set_deadline(request: Request, visitor: CurrentVisitor) -> Response:
    await visitor.ask(SetDeadline.model_validate(without_blanks(await request.form())))
    return visitor.redirect(router.prefix, done="saved")


@router.get("/{task_id}")
async def show_task(task_id: UUID, visitor: CurrentVisitor) -> Response:
    task = await visitor.ask(GetTask(task_id=task_id))
    return visitor.render("system/task.html", **await _form_values(visitor, task))


@router.post("/{task_id}")
async def edit_task(task_id: UUID, form: Posted[_TaskForm], visitor: CurrentVisitor) -> Response:
    await visitor.ask(EditTask(task_id=task_id, changes=TaskChanges.model_validate(form.plan())))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/{task_id}/active")
async def switch_task(task_id: UUID, active: Posted[bool], visitor: CurrentVisitor) -> Response:
    await visitor.ask(EditTask(task_id=task_id, changes=TaskChanges(active=active)))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/{task_id}/run")
async def run_now(task_id: UUID, visitor: CurrentVisitor) -> Response:
    started = await visitor.ask(StartRun(source="schedule", task_id=task_id))
    return visitor.redirect(run_page(started.run_id))


@router.post("/{task_id}/delete")
async def delete_task(task_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(DeleteTask(task_id=task_id))
    return visitor.redirect(router.prefix, done="deleted")


async def _form_values(visitor: Visitor, task: StandingTask | None) -> dict[str, object]:
    most = Paging(limit=200)
    accounts = await visitor.ask(ListAccounts(paging=most))
    lobs = await visitor.optional(visitor.ask(ListLobs(paging=most)))
    event_types = (await visitor.ask(ListEventTypes())).items
    own = {task.account_id if task else visitor.actor.id}
    names = await parties.names(visitor.gateway.runtime.ledger, own)
    routines = {_STEPS: Text("Call these tools")} | TERMS["routine"]
    other_lobs = [each.lob for each in lobs.items if each.lob != "OFFICE"] if lobs else []
    return {
        "task": task,
        "step_line": step_line,
        "event_types": event_types,
        "account_choices": names | {each.id: each.name for each in accounts.items},
        "routine_choices": _with(routines, task.routine if task else None),
        "event_choices": _with(event_choices(event_types), task.event_type() if task else None),
        "lob_choices": _with(other_lobs, task.lob if task else None),
        "role_choices": _with([*await role_choices(visitor)], task.notify_role if task else None),
        "time_zones": _with(time_zones(), task.time_zone if task else None),
    }


def _with(choices: Mapping[str, Text] | Sequence[str], chosen: str | None) -> dict[str, object]:
    """The task's own value is always offered, or saving the form would change it unasked."""
    labels = dict(choices) if isinstance(choices, Mapping) else {each: each for each in choices}
    return {**labels, chosen: labels.get(chosen, chosen)} if chosen else {**labels}
