"""Starts a task's run: once for each time or event, however many replicas there are."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, revenue_role
from counterfoil_contracts.arr_ingest.days import DayCommitted
from counterfoil_contracts.arr_ingest.jobs import JobFailed
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.messages import Event
from counterfoil_contracts.orchestrator.runs import Json, RunContext, Source
from counterfoil_contracts.orchestrator.tasks import StandingTask, TaskEvent
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Task, Work
from orchestrator.executor.launch import chosen_language, launch, message_language, new_run
from orchestrator.hermes.cron import next_firing
from orchestrator.state import Orchestrator
from orchestrator.tables import standing_tasks

feature = Feature()

_UNRECORDED_ADMIN = UUID(int=0)  # stands for the maker of a task whose maker was not stored


class Fire(Task):
    task_id: UUID
    due_at: datetime


class FireOn(Task):
    task_id: UUID
    properties: tuple[str, ...]
    event: Json


async def schedule(work: Work, task: StandingTask) -> StandingTask:
    """Schedules the next firing. However many were missed during an outage, one is made up."""
    next_at = None
    if task.cron and task.active:
        next_at = next_firing(task.cron, task.time_zone, max(work.now, task.next_at or work.now))
        work.start(Fire(task_id=task.id, due_at=next_at), at=next_at)
    await work.db.execute(standing_tasks.update().filter_by(id=task.id).values(next_at=next_at))
    return task.model_copy(update={"next_at": next_at})


@feature.works(Fire)
async def fire(firing: Fire, lease: Lease[Orchestrator]) -> None:
    """A disabled account's task keeps its schedule, so it goes on once the account is enabled."""
    due = standing_tasks.select().filter_by(id=firing.task_id, next_at=firing.due_at)
    if (task := await lease.reads.first(StandingTask, due)) is None:
        return
    account = await lease.ask(GetAccount(account_id=task.account_id))
    with span("fire", parent={}):  # each firing is a trace of its own
        async with lease.step(last=True) as work:
            if task := await work.db.first(StandingTask, due.with_for_update()):
                if not account.disabled_at:
                    await _start(work, task, account.relayed(), "schedule", RunContext())
                await schedule(work, task)


@feature.on(DayCommitted)
async def fire_on_commit(event: DayCommitted, work: Work[Orchestrator]) -> None:
    if event.current:
        await _fire_on("day_committed", event, (event.property,), work)


@feature.on(JobFailed)
async def fire_on_failure(event: JobFailed, work: Work[Orchestrator]) -> None:
    await _fire_on("job_failed", event, event.properties, work)


async def _fire_on(
    name: TaskEvent, event: Event, properties: tuple[str, ...], work: Work[Orchestrator]
) -> None:
    fields = render_all(event.model_dump(mode="json"), "en")  # a model or a remote agent reads them
    for id in await work.db.values(
        sa.select(standing_tasks.c.id).filter_by(event=name, active=True)
    ):
        work.start(FireOn(task_id=id, properties=properties, event=fields))


@feature.works(FireOn)
async def fire_on(firing: FireOn, lease: Lease[Orchestrator]) -> None:
    """A task fires only for properties that its account may see."""
    task = await lease.reads.first(
        StandingTask, standing_tasks.select().filter_by(id=firing.task_id, active=True)
    )
    if task is None:
        return
    actor = (await lease.ask(GetAccount(account_id=task.account_id))).relayed()
    if all(map(actor.holds, [revenue_role(p) for p in firing.properties] or ["revenue"])):
        about = {"property": next(iter(firing.properties), None), "event": firing.event}
        async with lease.step(last=True) as work:
            await _start(work, task, actor, "event", RunContext.model_validate(about))


async def _start(
    work: Work[Orchestrator],
    task: StandingTask,
    account: Actor,
    source: Source,
    context: RunContext,
) -> None:
    maker = task.acted_by
    is_own = maker and maker.id == _UNRECORDED_ADMIN and account.holds("admin")
    by_name = message_language(task.name, work.state.settings.language)
    chosen = await chosen_language(work.db, task.account_id)
    run = new_run(
        work,
        new_id(),
        task.account_id,
        acted_by=None if is_own else maker,
        source=source,
        task_id=task.id,
        message=task.message,
        context=context,
        language=chosen or message_language(task.message, by_name),
    )
    await launch(work, run)
