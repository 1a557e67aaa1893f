"""Leaves work at each stage that an upgrade can find it in, and then crashes the installation."""

import json
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from uuid import uuid4

import pytest

from counterfoil_runtime.discovery import installed_services
from tests.support.opera import export, row
from tests.support.task_bots import BotServer
from tests.support.waiting import eventually
from tests.upgrade.stored import RULES, claim_with_receipt, march

# The days of the hotel QUAY, by what becomes of each one's job. A day's rate is 100 times its date.
DAYS = {"completed": 1, "agent": 2, "unpublished": 3, "unsent": 4, "processing": 5, "accepted": 6}

_COMMITTING = "hashtextextended(current_schema() || '(''days'',)', 0)"
_WAITING = "SELECT FROM pg_stat_activity WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
_UNSENT = "SELECT FROM outbox WHERE published_at IS NULL"
_UNSENT_RETURN = "SELECT FROM tasks WHERE body->'notice'->>'kind' = 'claim_returned'"


def prepare(api):
    """What can wait while everything runs: confirmations, and an agent's grant."""
    clerk = api.new_account("clerk", "revenue:QUAY")
    api.new_account("reader", "revenue:QUAY")
    api.new_account("ticker")
    api.new_key("clerk", "worker", "agent")
    _send(clerk, "completed")
    brief = {"name": "Brief", "routine": "channel_brief", "event": "day_committed"}
    api["admin"].post("/tasks", brief | {"account_id": api["reader"].id})
    claim, receipt = claim_with_receipt(clerk, "75.00")
    submitting = clerk.ask("Submit it", claim_id=claim.rpartition("/")[2])
    new_rules = clerk.ask(f"Put these rules live for QUAY:\n{RULES}")
    traveller = api.new_account("traveller")
    api.new_account("tester", "qa")
    to_return, _ = claim_with_receipt(traveller, "76.00")
    traveller.post(f"{to_return}/submit")
    return SimpleNamespace(
        claim=claim,
        to_return=to_return,
        receipt=receipt["file"]["download_url"],
        submitting=submitting["confirmation"]["id"],
        new_rules=new_rules["confirmation"]["id"],
        program_input=_send(api["worker"], "agent", executor="agent", wait=0)["program_input"],
        jobs={},
    )


def cut_off(installation, api, left):
    """Stops one process after another, each when the work that needs it has begun."""
    _hold_patrol(installation, api["tester"], left)
    with _notification_held(installation, api, left):
        _hold_run_and_jobs(installation, api, left)


def _hold_patrol(installation, tester, left):
    """Stops the patrol in the middle of a visit, while the target has its message."""
    patrol_stopped = threading.Event()
    slow_bot = SimpleNamespace(reply=lambda *_: patrol_stopped.wait(60) and "Hello")
    with BotServer(slow_bot) as target:
        plan = {"name": "Slow", "target": {"kind": "http", "url": target.url}}
        plan |= {"resident": False, "exploration_seeds": {"goals": ["Book a table for two"]}}
        campaign = {"campaign_id": tester.post("/api/campaigns", plan)["id"]}
        left.beat_id = tester.post("/api/exploration/beat?wait=0", campaign)["id"]
        eventually(lambda: target.requests)
        installation.processes["exploration-patrol"].suspend()
        patrol_stopped.set()


@contextmanager
def _notification_held(installation, api, left):
    with installation.ledger("orchestrator") as ledger, ledger.transaction():
        ledger.execute("LOCK notifications IN SHARE MODE")
        api["auditor"].post(f"{left.to_return}/return", {"note": "哪次出差？"})
        yield
        assert ledger.execute(_UNSENT_RETURN).fetchall()


def _hold_run_and_jobs(installation, api, left):
    clerk, processes = api["clerk"], installation.processes
    processes["artifact-store"].suspend()
    left.run_id = clerk.ask("make a report for 1 March 2026", wait=0)["run_id"]

    def calls():
        return [call["tool_name"] for call in clerk.get(f"/agent-runs/{left.run_id}")["tool_calls"]]

    eventually(lambda: "export_file" in calls())
    every_second = {"name": "Six fields", "message": "hello", "cron": "* * * * * *"}
    api["admin"].post("/tasks", every_second | {"account_id": api["ticker"].id})
    processes["orchestrator"].suspend()
    _leave_firing(installation, api["reader"])
    with installation.ledger("arr-ingest") as ledger:
        _hold_jobs(installation, clerk, ledger, left.jobs)
        installation.crash()
        stages = ledger.execute("SELECT id::text, status FROM jobs").fetchall()
    statuses = [dict(stages)[job_id] for job_id in left.jobs.values()]
    assert statuses == ["committed", "committed", "processing", "accepted"]


def _leave_firing(installation, reader):
    """The release's row for a task that has heard of a day, and has not started its run yet."""
    day = {"property": "QUAY", "business_date": str(march(DAYS["completed"])), "current": True}
    event = day | {"daily_version_id": 1, "version_no": 1, "job_id": str(uuid4())}
    firing = """INSERT INTO tasks (id, kind, body, trace)
        SELECT gen_random_uuid(), 'FireOn', json_build_object(
            'task_id', id, 'properties', json_build_array('QUAY'), 'event', %s::json
        ), '{}' FROM standing_tasks WHERE account_id = %s"""
    with installation.ledger("orchestrator") as ledger:
        ledger.execute(firing, [json.dumps(event), reader.id])


def _hold_jobs(installation, clerk, ledger, jobs):
    def send(stage):
        jobs[stage] = _send(clerk, stage, wait=0)["job_id"]

    def rows(query):
        ledger.execute("SELECT pg_stat_clear_snapshot()")
        return len(ledger.execute(query).fetchall())

    # Its event reaches the stream, where the orchestrator leaves it.
    send("unpublished")
    eventually(lambda: clerk.get(f"/arr/jobs/{jobs['unpublished']}")["status"] == "committed")
    eventually(lambda: not rows(_UNSENT))

    # Two jobs wait for their turn to commit, and take both of the service's places.
    ledger.execute(f"SELECT pg_advisory_lock({_COMMITTING})")
    send("unsent")
    eventually(lambda: rows(_WAITING) == 1)
    send("processing")
    eventually(lambda: rows(_WAITING) == 2)
    send("accepted")

    # Only the first may go on, and it commits when NATS has stopped.
    ledger.execute("BEGIN")
    held = [jobs["processing"], jobs["accepted"]]
    ledger.execute("SELECT FROM jobs WHERE id::text = ANY(%s) FOR UPDATE", [held])
    installation.processes["nats"].suspend()
    ledger.execute(f"SELECT pg_advisory_unlock({_COMMITTING})")
    eventually(lambda: rows(_UNSENT))


def _send(sender, stage, **query):
    day = DAYS[stage]
    return sender.send(export([row(f"{day}00", arrival=march(day))], "QUAY"), **query)


def settle(stack):
    """Waits until no work is due or under way, and every event has gone out."""
    undone = """SELECT kind, error FROM tasks WHERE due_at <= now() OR tries > 0
        UNION ALL SELECT subject, 'unsent' FROM outbox WHERE published_at IS NULL"""

    def left():
        return [row for name in installed_services() for row in stack.sql(name, undone)]

    try:
        eventually(lambda: not left(), seconds=180)
    except AssertionError:
        pytest.fail(f"Left undone: {left()}")
