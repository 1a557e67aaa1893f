"""Ordinary handlers on the runtime: a command and leased work, or a command and two events.

A caller is another service. It sends the command over NATS, and then a query that waits.
"""

import sys
from functools import partial
from pathlib import Path
from uuid import UUID

import sqlalchemy as sa
import uvloop

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.messages import Command, Event, Query
from counterfoil_contracts.services import GATEWAY
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.replica import Replica
from counterfoil_runtime.service import Service
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import start_tracing
from counterfoil_runtime.work import Task
from tests.benchmarks.workflows.load import CALLERS, INSERT, from_tasks, urls_of

FLOW = "flow"
feature = Feature()
LAST_STEP = sa.text("SELECT step FROM steps WHERE workflow = :id AND step = 3")


class Begin(Command[Done]):
    owner = FLOW
    access = ANY_ACCOUNT

    workflow: UUID
    way: str


class AwaitEnd(Query[Done]):
    owner = FLOW
    access = ANY_ACCOUNT

    workflow: UUID


class Stepped(Event):
    owner = FLOW
    listeners = (FLOW,)

    workflow: UUID
    step: int


class Finish(Task):
    workflow: UUID


MESSAGES = [Begin, AwaitEnd, Stepped]


async def take_step(work, workflow, step):
    await work.db.execute(INSERT, {"id": workflow, "step": step})
    if step == 3:
        work.wake(workflow)


@feature.handles(Begin)
async def begin(command, work):
    await take_step(work, command.workflow, 1)
    if command.way == "leased":
        work.start(Finish(workflow=command.workflow))
    else:
        work.publish(Stepped(workflow=command.workflow, step=1))
    return Done()


@feature.works(Finish, at_once=CALLERS)
async def finish(task, lease):
    async with lease.step() as work:
        await take_step(work, task.workflow, 2)
    async with lease.step(last=True) as work:
        await take_step(work, task.workflow, 3)


@feature.on(Stepped)
async def go_on(event, work):
    await take_step(work, event.workflow, event.step + 1)
    if event.step == 1:
        work.publish(Stepped(workflow=event.workflow, step=2))


@feature.handles(AwaitEnd)
async def await_end(query, work):
    read = partial(work.db.value, LAST_STEP, {"id": query.workflow})
    assert await work.until(query.workflow, read, bool, seconds=10)
    return Done()


def replica(name, *features):
    urls = {key.removeprefix("COUNTERFOIL_").lower(): url for key, url in urls_of(name).items()}
    history = MigrationHistory(sa.MetaData(), Path(__file__).parents[2] / "runtime/shop/migrations")
    return Replica(Service(name, history, features), RuntimeSettings(**urls)).running()


async def main(way):
    async with replica(FLOW, feature), replica(GATEWAY) as caller:

        async def workflow(id):
            await caller.ask(Begin(workflow=id, way=way))
            await caller.ask(AwaitEnd(workflow=id))

        await from_tasks(workflow)


if __name__ == "__main__":
    start_tracing(FLOW)
    uvloop.run(main(sys.argv[1]))
