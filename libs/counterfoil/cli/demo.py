"""The main job on a shipped sample, with every receipt shown, and a flash of synthetic hotels."""

import shlex
import sys
from datetime import datetime
from importlib.resources import as_file, files
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import typer

from counterfoil import Client
from counterfoil.cli.arr import show_day
from counterfoil.cli.files import show_receipt
from counterfoil.cli.flash import show_flash
from counterfoil.cli.output import errors, say
from counterfoil.home import Home
from counterfoil.stack.server import StackError
from counterfoil_contracts.arr_ingest.jobs import Job
from counterfoil_contracts.orchestrator.runs import Run, RunStatus

app = typer.Typer(rich_help_panel="Run")

SAMPLES = files("counterfoil") / "samples"
PROPERTY = "SAMPLE"
VISITOR = "demo-visitor"


@app.command()
def demo() -> None:
    """Start what is not running, and take sample exports through to answers, files and a flash."""
    from counterfoil.stack import control

    home = Home.find(default="demo")
    with errors.status("Starting PostgreSQL, NATS, S3 and the services"):
        url = control.start_detached(home)
    with Client(url, home.admin_key()) as client, client.trace() as trace_id:
        _main_job(client)
        _assistant(client)
        _morning_flash(client)
        link = client.accounts.sign_in_link(client.accounts.me().id)
    say(f"\nAll of it is the trace {trace_id}.")
    say(f"The gateway is at {url} (its API is described at {url}/docs).")
    say(f"Sign in to the console, once, with this link:\n{url}{link.url}", "green")
    say(f"The key of the account admin is in {home.admin_key_file}")
    down = shlex.join([sys.executable, "-m", "counterfoil", "down"])  # .venv is not on the PATH
    say(f"To stop: COUNTERFOIL_HOME={shlex.quote(str(home.path))} {down}")


def _step(title: str) -> None:
    say(f"\n{title}", "bold cyan")


def _main_job(client: Client) -> None:
    _step("1. arr-ingest puts the hotel's rules live")
    rules = client.arr.put_rules(PROPERTY, (SAMPLES / "rules.yaml").read_bytes())
    say(f"Receipt: version {rules.version_no} of the rules, SHA-256 {rules.rule_set_sha256}")

    _step("2. arr-ingest processes, validates and commits an OPERA export")
    with as_file(SAMPLES / "arrivals.xml") as export:
        job = client.arr.ingest(export)
    _require_completed(job)
    made = job.days[0]
    report = made.report
    assert report
    say(f"Receipt: job {job.job_id}, daily version {made.daily_version_id}\n")
    show_day(client.arr.day(made.property, made.business_date, version_no=made.version_no))

    _step("3. artifact-store commits the workbook")
    say(
        f"Receipt: artifact {report.artifact_id}, revision {report.revision}, {report.size:,} bytes"
    )

    _step("4. download-gateway delivers it")
    saved = client.files.download(report, Path.cwd())
    show_receipt(client.files.receipt(report.artifact_id, report.revision))
    say(f"Saved {saved}\nIts SHA-256 matches the ledger's: {report.sha256}")


def _assistant(client: Client) -> None:
    _step("5. The orchestrator answers from the committed day")
    _ask(client, "What was the ARR by channel on 5 March 2026?")
    _ask(client, "3月5日各渠道的平均房价是多少")

    _step("6. It makes a report, which exists once artifact-store has committed it")
    [report] = _ask(client, "make me a channel report for March 2026").result.files
    saved = client.files.download(report, Path.cwd())
    say(f"Saved {saved}\nIts SHA-256 matches the ledger's: {report.sha256}")

    _step("7. It calls no agent for an account without the role revenue")
    known = next((account for account in client.accounts.all() if account.name == VISITOR), None)
    visitor = known or client.accounts.create(VISITOR, ())
    _ask(client, "What was the ARR by channel on 5 March 2026?", visitor.id, ends="blocked")


def _morning_flash(client: Client) -> None:
    from counterfoil.synthetic import demo_hotels
    from counterfoil.synthetic.loader import load

    _step("8. Two synthetic hotels get a few weeks of data, up to this morning")
    hotels = demo_hotels()
    jobs = [
        job
        for hotel in hotels
        for job in load(client, hotel, datetime.now(ZoneInfo(hotel.time_zone)).date())
    ]
    for job in jobs:
        _require_completed(client.arr.job(job.job_id, wait=120))
    say(f"Receipt: {len(jobs)} jobs, the last of them {jobs[-1].job_id}\n")
    show_flash(client.flash.get([hotel.property for hotel in hotels]))


def _require_completed(job: Job) -> None:
    if job.status != "completed":
        raise StackError(f"The job is {job.status}. {job.error.detail if job.error else ''}")


def _ask(
    client: Client, message: str, user_id: UUID | None = None, ends: RunStatus = "succeeded"
) -> Run:
    say(f"> {message}", "bold")
    run = client.assistant.ask(message, context={"property": PROPERTY}, user_id=user_id)
    if run.status != ends:
        raise StackError(f"The run is {run.status}. {run.result.answer}")
    say(run.result.answer)
    say(
        f"Receipt: run {run.run_id}, {run.status}, level {run.permission_level}, "
        f"{run.trace_summary.tool_count} tool calls\n"
    )
    return run
