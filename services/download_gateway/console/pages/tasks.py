from uuid import UUID

from fastapi import Request, Response

from counterfoil_contracts.console import run_page
from counterfoil_contracts.orchestrator.runs import StartRun
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    ListDeadlines,
    ListTasks,
    SetDeadline,
    SwitchTask,
)
from download_gateway import parties
from download_gateway.console.forms import Posted, time_zones, without_blanks
from download_gateway.console.role_choices import role_choices
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.http.strictness import reads_form

router = section_router("tasks")


@router.get("")
async def list_tasks(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    tasks = await visitor.ask(ListTasks(paging=paging))
    accounts = {task.account_id for task in tasks.items}
    return visitor.render(
        "system/tasks.html",
        tasks=tasks,
        names=await parties.names(visitor.gateway.runtime.ledger, accounts),
        deadlines=await visitor.ask(ListDeadlines()),
        role_choices=await role_choices(visitor),
        time_zones=time_zones(),
    )


@router.post("", openapi_extra=reads_form(*CreateTask.model_fields))
async def create_task(request: Request, visitor: CurrentVisitor) -> Response:
    given = without_blanks(await request.form())
    if "event" in given:
        given.pop("cron", None)
    await visitor.ask(CreateTask.model_validate(given))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/deadlines", openapi_extra=reads_form(*SetDeadline.model_fields))
async def set_deadline(request: Request, visitor: CurrentVisitor) -> Response:
    await visitor.ask(SetDeadline.model_validate(without_blanks(await request.form())))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/{task_id}/active")
async def switch_task(task_id: UUID, active: Posted[bool], visitor: CurrentVisitor) -> Response:
    await visitor.ask(SwitchTask(task_id=task_id, active=active))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/{task_id}/run")
async def run_now(task_id: UUID, visitor: CurrentVisitor) -> Response:
    started = await visitor.ask(StartRun(source="schedule", task_id=task_id))
    return visitor.redirect(run_page(started.run_id))


@router.post("/{task_id}/delete")
async def delete_task(task_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(DeleteTask(task_id=task_id))
    return visitor.redirect(router.prefix, done="deleted")
