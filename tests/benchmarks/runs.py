"""A query run without a model, through the gateway, beside the bare writes that such a run needs.

The bare side commits what a run must: its row, a row before and after each of its two tool calls,
and its close. Rounds of the two alternate, on the same PostgreSQL.

Usage: python -m tests.benchmarks.runs [SECONDS]
"""

import asyncio
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from uuid import uuid4

import httpx
import psutil
import psycopg
from psycopg.types.json import Json

from counterfoil.stack import control
from counterfoil.stack.postgres import Postgres
from tests.support.opera import export, row
from tests.support.stack import UNLIMITED, Stack

CALLERS, CONNECTIONS, ROUNDS = 32, 8, 3
TABLES = """
CREATE TABLE bare_runs (id uuid PRIMARY KEY, message text, status text, result json);
CREATE TABLE bare_calls (
    id uuid PRIMARY KEY, run_id uuid REFERENCES bare_runs, request json, response json)"""
_numbers = count()


async def whole_run(http):
    """No two messages are the same, so that the router remembers none."""
    marks = f"{next(_numbers):b}".translate({48: "?", 49: "!"})
    message = f"What was the ARR by channel on 5 March 2026{marks}"
    run = (await http.post("/orchestrator/run", json={"message": message})).json()
    assert "ARR 250.00" in run["result"]["answer"], run


async def bare_writes(connections, like):
    async def commit(statement, *parameters):
        connection = await connections.get()
        await connection.execute(statement, parameters)
        connections.put_nowait(connection)

    await commit(
        "INSERT INTO bare_runs VALUES (%s, %s, 'running')", run := uuid4(), like["message"]
    )
    for call in like["tool_calls"]:
        request, response = Json(call["request_json"]), Json(call["response_json"])
        await commit("INSERT INTO bare_calls VALUES (%s, %s, %s)", id := uuid4(), run, request)
        await commit("UPDATE bare_calls SET response = %s WHERE id = %s", response, id)
    close = "UPDATE bare_runs SET status = 'succeeded', result = %s WHERE id = %s"
    await commit(close, Json(like["result"]), run)


async def measure(jobs, seconds):
    """Each job is a caller. Gives every call's milliseconds, and the calls a second."""
    took, start = [], time.perf_counter()

    async def caller(job):
        while (began := time.perf_counter()) < start + seconds:
            await job()
            took.append((time.perf_counter() - began) * 1000)

    await asyncio.gather(*map(caller, jobs))
    return took, len(took) / (time.perf_counter() - start)


def cpu_seconds(stack):
    def of(pid):
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
        return sum(sum(member.cpu_times()[:4]) for member in family)

    return {process.name: of(process.pid) for process in control.status(stack.home).processes}


async def compare(stack, user, like, seconds):
    async with AsyncExitStack() as opened:
        connections, url = asyncio.Queue(), Postgres(stack.home, []).url_for("orchestrator")
        for _ in range(CONNECTIONS):
            connection = await psycopg.AsyncConnection.connect(url, autocommit=True)
            connections.put_nowait(await opened.enter_async_context(connection))
        options = {"base_url": user.http.base_url, "headers": user.http.headers, "timeout": 120}
        clients = [
            await opened.enter_async_context(httpx.AsyncClient(**options)) for _ in range(CALLERS)
        ]
        runs = [partial(whole_run, http) for http in clients]
        writes = [partial(bare_writes, connections, like)] * CALLERS
        await measure(runs, 2)
        for callers in (1, CALLERS):
            ours, bare = [], []
            for _ in range(ROUNDS):
                bare.append(await measure(writes[:callers], seconds / 3))
                before = cpu_seconds(stack)
                ours.append(await measure(runs[:callers], seconds))
                spent = {name: now - before[name] for name, now in cpu_seconds(stack).items()}
            report(callers, ours, bare)
            each = (f"{name} {1000 * cpu / len(ours[-1][0]):.1f}" for name, cpu in spent.items())
            print(f"  CPU ms a run: {', '.join(each)}", flush=True)


def report(callers, ours, bare):
    def summary(rounds):
        took = [ms for times, _ in rounds for ms in times]
        return median(took), quantiles(took, n=20)[-1], median(rate for _, rate in rounds)

    (middle, slow, rate), (bare_middle, _, bare_rate) = summary(ours), summary(bare)
    print(
        f"{callers:2} at once: median {middle:.1f} ms, p95 {slow:.1f} ms, {rate:.1f} runs/s; "
        f"bare writes {bare_middle:.1f} ms, {bare_rate:.0f}/s ({bare_rate / rate:.1f}x)"
    )


def main(seconds="5"):
    with tempfile.TemporaryDirectory() as home, Stack(Path(home), UNLIMITED) as stack:
        user = stack.user("revenue")
        day = export([row("250") for _ in range(200)])
        user.http.post("/arr/jobs", params={"wait": 60}, content=day).raise_for_status()
        first = user.client.assistant.ask("What was the ARR by channel on 5 March 2026?")
        like = user.http.get(f"/agent-runs/{first.run_id}").json()
        stack.sql("orchestrator", TABLES)
        asyncio.run(compare(stack, user, like, float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
