"""Creates, switches, deletes and lists standing tasks."""

from uuid import UUID

from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    ListTasks,
    StandingTask,
    SwitchTask,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.executor.launch import acting_for
from orchestrator.hermes.cron import next_firing
from orchestrator.hermes.triggers import schedule
from orchestrator.registry.roles import require_known
from orchestrator.state import Orchestrator
from orchestrator.tables import standing_tasks

feature = Feature()


@feature.handles(CreateTask)
async def create_task(command: CreateTask, work: Work[Orchestrator]) -> StandingTask:
    if command.routine and not work.state.routine(command.routine):
        known = sorted(name for skill in work.state.skills.values() for name in skill.routines)
        raise invalid_field("routine", Text("the routines are {names}", names=known))
    await require_known(work, "notify_role", command.notify_role)
    account = await work.ask(GetAccount(account_id=command.account_id or work.actor.id))
    zone = command.time_zone or account.time_zone or work.state.settings.time_zone
    if command.cron is not None:
        next_firing(command.cron, zone, work.now)
    settled = {"id": new_id(), "account_id": account.id, "time_zone": zone}
    settled["acted_by"] = acting_for(account.id, work)
    row = standing_tasks.insert().values(dict(command) | settled).returning(standing_tasks)
    return await schedule(work, await work.db.one(StandingTask, row))


@feature.handles(SwitchTask)
async def switch_task(command: SwitchTask, work: Work) -> StandingTask:
    switch = standing_tasks.update().filter_by(id=command.task_id).returning(standing_tasks)
    task = await work.db.first(StandingTask, switch.values(active=command.active, next_at=None))
    if task is None:
        raise _no_task(command.task_id)
    return await schedule(work, task)


@feature.handles(DeleteTask)
async def delete_task(command: DeleteTask, work: Work) -> Done:
    if not (await work.db.execute(standing_tasks.delete().filter_by(id=command.task_id))).rowcount:
        raise _no_task(command.task_id)
    return Done()


@feature.handles(ListTasks)
async def list_tasks(query: ListTasks, work: Work) -> Page[StandingTask]:
    listed = standing_tasks.select()
    if not work.actor.holds("admin"):
        listed = listed.filter_by(account_id=work.actor.id)
    return await work.db.page(StandingTask, listed, standing_tasks.c.id, query.paging)


def _no_task(id: UUID) -> NotFound:
    return NotFound(Text("There is no task {id}.", id=id))
