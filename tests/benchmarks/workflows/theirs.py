"""DBOS Transact's workflows, called directly, in each of three ways to write them.

A transaction takes effect once, as a handler of ours does. A step is cheaper, and may repeat.
"""

import sys

import sqlalchemy as sa
import uvloop
from dbos import DBOS, AsyncSQLAlchemyDatasource, SQLAlchemyDatasource

from tests.benchmarks.workflows.load import (
    CALLERS,
    INSERT,
    STEPS,
    database_url,
    from_tasks,
    from_threads,
)

URL = database_url().replace("postgresql:", "postgresql+psycopg:")
POOL = {"pool_size": CALLERS}


def launch():
    settings = {"system_database_url": URL, "sys_db_pool_size": CALLERS, "log_level": "ERROR"}
    DBOS(config={"name": "benchmark", **settings})
    DBOS.launch()


def run_with(take_step):
    @DBOS.workflow()
    def workflow(id):
        for step in STEPS:
            take_step(id, step)

    launch()
    from_threads(workflow)


def transactions():
    source = SQLAlchemyDatasource.create(URL, POOL)

    @source.transaction(isolation_level="READ COMMITTED")
    def take_step(id, step):
        source.sql_session().execute(INSERT, {"id": id, "step": step})

    run_with(take_step)


def steps():
    engine = sa.create_engine(URL, isolation_level="AUTOCOMMIT", **POOL)

    @DBOS.step()
    def take_step(id, step):
        with engine.connect() as connection:
            connection.execute(INSERT, {"id": id, "step": step})

    run_with(take_step)


def async_transactions():
    async def main():
        source = await AsyncSQLAlchemyDatasource.create(URL, POOL)

        @source.transaction(isolation_level="READ COMMITTED")
        async def take_step(id, step):
            await source.sql_session().execute(INSERT, {"id": id, "step": step})

        @DBOS.workflow()
        async def workflow(id):
            for step in STEPS:
                await take_step(id, step)

        launch()
        await from_tasks(workflow)

    uvloop.run(main())


globals()[sys.argv[1]]()
DBOS.destroy()
