"""The three inserts alone, each committed: no durable workflow can cost less."""

import asyncio

import psycopg
import uvloop

from tests.benchmarks.workflows.load import CALLERS, STEPS, database_url, from_tasks


async def main():
    idle = asyncio.Queue()
    for _ in range(CALLERS):
        idle.put_nowait(await psycopg.AsyncConnection.connect(database_url(), autocommit=True))

    async def workflow(id):
        connection = await idle.get()
        for step in STEPS:
            await connection.execute("INSERT INTO steps VALUES (%s, %s)", (id, step))
        idle.put_nowait(connection)

    await from_tasks(workflow)


uvloop.run(main())
