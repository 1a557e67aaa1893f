"""Creates, edits, deletes and lists standing tasks."""

from typing import Any
from uuid import UUID

import sqlalchemy as sa
from pydantic import ValidationError

from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    EditTask,
    GetTask,
    ListTasks,
    StandingTask,
    TaskPlan,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.validation import invalid
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work
from orchestrator.executor.launch import acting_for
from orchestrator.hermes.cron import next_firing
from orchestrator.hermes.last_results import with_last_results
from orchestrator.hermes.plan_checks import check_plan
from orchestrator.hermes.triggers import schedule
from orchestrator.state import Orchestrator
from orchestrator.tables import standing_tasks

feature = Feature()


@feature.handles(CreateTask)
async def create_task(command: CreateTask, work: Work[Orchestrator]) -> StandingTask:
    row = standing_tasks.insert().values(id=new_id(), **await _columns(command, work))
    return await schedule(work, await work.db.one(StandingTask, row.returning(standing_tasks)))


@feature.handles(EditTask)
async def edit_task(command: EditTask, work: Work[Orchestrator]) -> StandingTask:
    """Switching a task checks nothing else, so that one whose tool is gone can be turned off."""
    changes = command.changes
    try:
        plan = changes.applied_to(await _visible_task(work, command.task_id))
    except ValidationError as error:
        raise invalid(error.errors()) from None
    only_switches = changes.model_fields_set <= {"active"}
    columns = {"active": plan.active} if only_switches else await _columns(plan, work)
    edit = standing_tasks.update().filter_by(id=command.task_id).values(next_at=None, **columns)
    if (task := await work.db.first(StandingTask, edit.returning(standing_tasks))) is None:
        raise _no_task(command.task_id)
    [edited] = await with_last_results(work, [await schedule(work, task)])
    return edited


@feature.handles(DeleteTask)
async def delete_task(command: DeleteTask, work: Work) -> Done:
    if not (await work.db.execute(standing_tasks.delete().filter_by(id=command.task_id))).rowcount:
        raise _no_task(command.task_id)
    return Done()


@feature.handles(GetTask)
async def get_task(query: GetTask, work: Work) -> StandingTask:
    [task] = await with_last_results(work, [await _visible_task(work, query.task_id)])
    return task


@feature.handles(ListTasks)
async def list_tasks(query: ListTasks, work: Work) -> Page[StandingTask]:
    page = await work.db.page(StandingTask, _visible(work), standing_tasks.c.id, query.paging)
    items = fitting(await with_last_results(work, page.items))
    return Page(items=items, next=str(items[-1].id) if len(items) < len(page.items) else page.next)


async def _columns(plan: TaskPlan, work: Work[Orchestrator]) -> dict[str, Any]:
    """Whoever last wrote the plan is the one who acts for the task's account."""
    await check_plan(plan, work)
    account = await work.ask(GetAccount(account_id=plan.account_id or work.actor.id))
    zone = plan.time_zone or account.time_zone or work.state.settings.time_zone
    if plan.cron is not None:
        next_firing(plan.cron, zone, work.now)
    acted_by = acting_for(account.id, work)
    return dict(plan) | {"account_id": account.id, "time_zone": zone, "acted_by": acted_by}


def _visible(work: Work) -> sa.Select[*tuple[Any, ...]]:
    every = standing_tasks.select()
    return every if work.actor.holds("admin") else every.filter_by(account_id=work.actor.id)


async def _visible_task(work: Work, id: UUID) -> StandingTask:
    if task := await work.reads.first(StandingTask, _visible(work).filter_by(id=id)):
        return task
    raise _no_task(id)


def _no_task(id: UUID) -> NotFound:
    return NotFound(Text("There is no task {id}.", id=id))
