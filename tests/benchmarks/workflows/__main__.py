"""A durable workflow of three steps, beside DBOS Transact and bare psycopg, in one run.

Each step inserts one row, and a caller waits for the third. Every contender is one process with
its 32 callers inside, on the same PostgreSQL. CPU is that process's, PostgreSQL's and NATS's.

Usage: python -m tests.benchmarks.workflows [CONTENDER ...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import psycopg

from counterfoil.home import Home
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.supervisor import Supervisor, install
from counterfoil_contracts.services import GATEWAY
from tests.benchmarks.workflows.load import STEPS, WARM_UP, WORKFLOWS
from tests.benchmarks.workflows.ours import FLOW, MESSAGES

ROUNDS = 3
CONTENDERS = {
    "leased work": "ours leased",
    "events": "ours events",
    "DBOS transactions": "theirs transactions",
    "DBOS async transactions": "theirs async_transactions",
    "DBOS steps": "theirs steps",
    "bare psycopg": "bare",
}


def run(contender, supervisor):
    module, *arguments = CONTENDERS[contender].split()
    given = {
        "urls": {name: supervisor.environment_of(name) for name in (FLOW, GATEWAY)},
        "servers": [supervisor.children[name].process.pid for name in ("postgres", "nats")],
    }
    printed = subprocess.check_output(
        [sys.executable, "-m", f"{__package__}.{module}", *arguments],
        env=os.environ | {"BENCHMARK": json.dumps(given)},
    )
    return json.loads(printed.splitlines()[-1])


def main(*chosen):
    with tempfile.TemporaryDirectory() as scratch:
        home, names = Home(Path(scratch)), [FLOW, GATEWAY]
        servers = [
            postgres := Postgres(home, names),
            Nats(home, names, MESSAGES),
            Garage(home, names),
        ]
        install(servers)
        supervisor = Supervisor(home, servers)
        results = {contender: [] for contender in chosen or CONTENDERS}
        with (
            supervisor.servers_running(),
            psycopg.connect(postgres.admin_url(), autocommit=True) as db,
        ):
            db.execute("GRANT CREATE ON DATABASE postgres TO flow; SET ROLE flow")
            db.execute(
                "CREATE TABLE flow.steps (workflow uuid, step int, PRIMARY KEY (workflow, step))"
            )
            for contender in list(results) * ROUNDS:
                db.execute("TRUNCATE flow.steps")
                results[contender].append(run(contender, supervisor))
                [(rows,)] = db.execute("SELECT count(*) FROM flow.steps")
                assert rows == (WARM_UP + WORKFLOWS) * len(STEPS), contender
    report({name: [median(of) for of in zip(*runs, strict=True)] for name, runs in results.items()})


def report(figures):
    for name, (rate, cpu) in figures.items():
        print(f"{name:24} {rate:6.0f} a second, {cpu:5.1f} ms of CPU each")
    for ours in ("leased work", "events"):
        for theirs in (name for name in figures if name.startswith("DBOS") and ours in figures):
            rate, cpu = (a / b for a, b in zip(figures[ours], figures[theirs], strict=True))
            print(f"{ours} beside {theirs}: {rate:.2f} times the throughput, {cpu:.2f} of the CPU")


main(*sys.argv[1:])
