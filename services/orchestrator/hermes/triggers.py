"""Starts a task's run: once for each time or event, however many replicas there are."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.orchestrator.runs import Json, RunContext, Source
from counterfoil_contracts.orchestrator.tasks import StandingTask, names_of_event
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.parties import current_party
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Task, Work
from orchestrator.executor.launch import chosen_language, launch, message_language, new_run
from orchestrator.executor.task_requests import request_of
from orchestrator.hermes.chains import TaskChain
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
    event_type: str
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


async def queue(event: PublicEvent, work: Work) -> None:
    if not event.starts_tasks():
        return
    chain = TaskChain.of_party(current_party().name)
    listening = sa.select(standing_tasks.c.id).where(_listens_to(event.event_type))
    for id in filter(chain.admits, await work.db.values(listening)):
        fields = event.model_dump(mode="json")
        firing = FireOn(task_id=id, event_type=event.event_type, event=fields)
        work.start(firing, party=chain.party_with(id))


@feature.works(FireOn)
async def fire_on(firing: FireOn, lease: Lease[Orchestrator]) -> None:
    """A task hears only of what its account may read."""
    wanted = standing_tasks.select().filter_by(id=firing.task_id)
    task = await lease.reads.first(StandingTask, wanted.where(_listens_to(firing.event_type)))
    if task is None or (kind := lease.state.events.get(firing.event_type)) is None:
        return
    event = kind.model_validate(firing.event)
    account = await lease.ask(GetAccount(account_id=task.account_id))
    if not account.disabled_at and event.readable_by(account.relayed()):
        # A model reads the whole event. A remote agent is sent the public one in its place.
        fields = render_all({"event": firing.event, "public_event": event.payload()}, "en")
        context = RunContext.model_validate(event.run_context() | fields)
        async with lease.step(last=True) as work:
            await _start(work, task, account.relayed(), "event", context)


def _listens_to(event_type: str) -> sa.ColumnElement[bool]:
    return sa.and_(standing_tasks.c.active, standing_tasks.c.event.in_(names_of_event(event_type)))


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
    message, context = request_of(task, context)
    run = new_run(
        work,
        new_id(),
        task.account_id,
        acted_by=None if is_own else maker,
        source=source,
        task_id=task.id,
        message=message,
        context=context,
        language=chosen or message_language(task.message, by_name),
    )
    await launch(work, run)
