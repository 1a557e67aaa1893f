"""The callers, and what they cost. A contender's process prints the result as its last line."""

import asyncio
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

import psutil
import sqlalchemy as sa

CALLERS, WARM_UP, WORKFLOWS = 32, 200, 1000
STEPS = (1, 2, 3)
INSERT = sa.text("INSERT INTO steps VALUES (:id, :step)")


def urls_of(service):
    return json.loads(os.environ["BENCHMARK"])["urls"][service]


def database_url():
    return urls_of("flow")["COUNTERFOIL_DATABASE_URL"]


def cpu_seconds():
    """A process's times include those of its children that have ended."""
    servers = map(psutil.Process, json.loads(os.environ["BENCHMARK"])["servers"])
    processes = [p for server in servers for p in (server, *server.children(recursive=True))]
    return time.process_time() + sum(sum(process.cpu_times()[:4]) for process in processes)


@contextmanager
def measured():
    began, cpu = time.perf_counter(), cpu_seconds()
    yield
    seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    print(json.dumps([WORKFLOWS / seconds, cpu / WORKFLOWS * 1000]), flush=True)


async def from_tasks(workflow):
    async def caller(remaining):
        for _ in remaining:
            await workflow(uuid4())

    async def run(count):
        remaining = iter(range(count))
        await asyncio.gather(*(caller(remaining) for _ in range(CALLERS)))

    await run(WARM_UP)
    with measured():
        await run(WORKFLOWS)


def from_threads(workflow):
    with ThreadPoolExecutor(CALLERS) as callers:
        list(callers.map(lambda _: workflow(uuid4()), range(WARM_UP)))
        with measured():
            list(callers.map(lambda _: workflow(uuid4()), range(WORKFLOWS)))
