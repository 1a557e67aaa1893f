"""Commands that send a hotel's exports and show its figures."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from counterfoil import Client
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, errors, local, say, show, table
from counterfoil_contracts.arr_ingest.days import DaySummary
from counterfoil_contracts.arr_ingest.figure_labels import ESTIMATE_NOTE, METRICS
from counterfoil_contracts.arr_ingest.jobs import Executor, Job, JobStatus
from counterfoil_contracts.arr_ingest.periods import Dimension, Period
from counterfoil_contracts.arr_ingest.snapshots import MAIN_METRICS, SnapshotFigures

app = typer.Typer(rich_help_panel="Hotel")
jobs = typer.Typer(no_args_is_help=True)
app.add_typer(jobs, name="jobs", help="The jobs that process exports.", rich_help_panel="Hotel")

Date = Annotated[date, typer.Argument(parser=date.fromisoformat, help="YYYY-MM-DD")]
Seconds = Annotated[float, typer.Option(min=0, max=300, help="Seconds to wait for the outcome.")]
By = Annotated[Executor, typer.Option(help="With `agent`, print the program input for one.")]

_FIGURES = ("", "Rooms", "Sold", "Nights", *(METRICS[m] for m in ("revenue", "arr", "opera_arr")))
_ARR_MEANING = f"ARR is the booked rate of arriving rooms, not the night's ADR.\n{ESTIMATE_NOTE}"


@app.command()
def ingest(
    exports: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    property: Annotated[
        str | None,
        typer.Option(help="Needed for a History and Forecast, and for arrivals with no rows."),
    ] = None,
    as_of: Annotated[
        date | None,
        typer.Option(
            parser=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="The day that a History and Forecast was made, if it has no history.",
        ),
    ] = None,
    business_date: Annotated[
        date | None,
        typer.Option(
            parser=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="Take this day only, even if it was corrected or erased since the file was sent.",
        ),
    ] = None,
    executor: By = "service",
    wait: Seconds = 120,
    as_json: AsJson = False,
) -> None:
    """Send OPERA's "History and Forecast" or "Arrivals: Detailed", and show the figures.

    Exits with 1 if a file fails, and with 3 if the wait ends before a job does.
    """
    client = api()
    send = partial(
        client.arr.ingest,
        property=property,
        business_date=business_date,
        as_of=as_of,
        executor=executor,
        wait=wait,
    )
    if len(exports) == 1:
        return report_job(client, send(exports[0]), as_json, wait)
    if executor == "agent":
        raise typer.BadParameter("An agent takes one file at a time.")
    sent = list(map(send, exports))
    show(sent, as_json, lambda _: _show_outcomes(exports, sent))
    return _exit_by(sent, wait)


@app.command()
def day(
    property: str, business_date: Date, version_no: int | None = None, as_json: AsJson = False
) -> None:
    """Show a day's figures by channel."""
    show(api().arr.day(property, business_date, version_no=version_no), as_json, show_day)


@app.command()
def period(
    property: str, first: Date, last: Date, by: Dimension = "channel", as_json: AsJson = False
) -> None:
    """Show the figures of a range of days, and the days that are missing."""
    show(api().arr.period(property, first, last, by=by), as_json, _show_period)


@jobs.command("list")
def list_jobs(status: JobStatus | None = None, limit: int = 20, as_json: AsJson = False) -> None:
    """List the latest jobs."""
    found = list(islice(api().arr.jobs(status=status), max(limit, 0)))
    rows = (
        (
            j.job_id,
            local(j.accepted_at),
            j.trigger,
            j.file_name,
            j.status,
            _summary(j),
        )
        for j in found
    )
    show(found, as_json, lambda _: table(("Job", "Accepted", "From", "File", "Status", ""), rows))


@jobs.command("show")
def show_job(job_id: UUID, wait: Seconds = 0, as_json: AsJson = False) -> None:
    """Show a job and its days."""
    report_job(api(), api().arr.job(job_id, wait=wait), as_json, wait)


@jobs.command()
def retry(
    job_id: UUID, executor: By = "service", wait: Seconds = 120, as_json: AsJson = False
) -> None:
    """Open a new attempt at a job that was cut short."""
    report_job(api(), api().arr.retry(job_id, executor=executor, wait=wait), as_json, wait)


def report_job(client: Client, job: Job, as_json: bool, waited: float) -> None:
    if (program_input := job.program_input) and program_input.result_submission.submission_grant:
        return show(job, as_json, lambda _: print(program_input.model_dump_json(indent=2)))
    show(job, as_json, lambda _: _show_job(client, job))
    return _exit_by([job], waited)


def _exit_by(ended: Sequence[Job], waited: float) -> None:
    if any(job.status == "failed" for job in ended):
        raise typer.Exit(1)
    if waited and any(job.status != "completed" for job in ended):
        raise typer.Exit(3)


def _summary(job: Job) -> str:
    if job.error or job.snapshot:
        return job.error.code if job.error else f"{job.snapshot} (History and Forecast)"
    return ", ".join(str(day.key()) for day in job.days[:3]) + (", …" if job.days[3:] else "")


def _show_outcomes(files: Sequence[Path], sent: Sequence[Job]) -> None:
    outcomes = list(zip(files, sent, strict=True))
    rows = ((file, job.status, _summary(job), job.job_id) for file, job in outcomes)
    table(("File", "Status", "", "Job"), rows)
    for file, job in outcomes:
        if job.error:
            errors.print(f"{file}: {job.error.detail}", style="red")
        for notice in job.notices:
            say(f"{file}: {notice.detail}", "yellow")


def _show_job(client: Client, job: Job) -> None:
    say(f"Job {job.job_id}: {job.status}")
    if job.program_input:
        retry = f"counterfoil jobs retry {job.job_id} [--executor agent]"
        errors.print(f"An agent has it, and its grant was shown once. For a new attempt: {retry}")
    elif job.status not in ("completed", "failed"):
        errors.print(f"It goes on. To follow it: counterfoil jobs show {job.job_id} --wait 300")
    if job.error:
        errors.print(job.error.detail, style="red")
        if job.error.code in ("attempts_exhausted", "grant_expired"):
            errors.print(f"For a new attempt: counterfoil jobs retry {job.job_id}")
    if job.exception_report:
        say(f"The exceptions: counterfoil download {job.exception_report.download_url}")
    for notice in job.notices:
        say(notice.detail, "yellow")
    if snapshot := job.snapshot:
        say(f"\nVersion {snapshot.version_no} of the snapshot {snapshot} is committed.")
        if not snapshot.current:
            say(f"To use it: counterfoil snapshots restore {snapshot} {snapshot.version_no}")
        if snapshot.report:
            where = (snapshot.property, snapshot.as_of)
            show_snapshot(client.snapshots.get(*where, version_no=snapshot.version_no))
            say(f"The workbook: counterfoil download {snapshot.report.download_url}")
    for made in job.days:
        say(f"\nVersion {made.version_no} of {made.key()} is committed.")
        if not made.current:
            say(f"To make it current: counterfoil versions restore {made.key()} {made.version_no}")
        if made.report:
            show_day(client.arr.day(made.property, made.business_date, version_no=made.version_no))
            say(f"The workbook: counterfoil download {made.report.download_url}")


def show_snapshot(snapshot: SnapshotFigures) -> None:
    say(f"{snapshot.property}, History and Forecast as of {snapshot.as_of}", "bold")
    say(f"From {snapshot.first_night} to {snapshot.last_night}, in {snapshot.currency}")
    blocks = {"History": snapshot.history, "On the books": snapshot.forecast}
    table(
        ("", "Nights", "Occupied", "Available", "Occupancy %", "Room revenue", "ADR", "RevPAR"),
        (
            (name, totals.nights, *(getattr(totals, metric) for metric in MAIN_METRICS))
            for name, totals in (blocks | {"Total": snapshot.total}).items()
            if totals.nights
        ),
    )


def show_day(day: DaySummary) -> None:
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in day.outcomes)
    provisional = " (provisional)" if day.provisional else ""
    say(f"{day.property}, arrivals of {day.business_date}{provisional}", "bold")
    say(f"{day.record_count} rows: {outcomes}")
    names = [figures.channel for figures in day.channels] + ["Total"] * len(day.totals)
    priced, opera = (*day.channels, *day.totals), (*day.opera.channels, *day.opera.totals)
    table(
        ("Channel", *_FIGURES),
        (
            (name, f.currency, f.rooms, f.rooms_sold, f.room_nights, f.revenue, f.arr, gross.arr)
            for name, f, gross in zip(names, priced, opera, strict=True)
        ),
    )
    say(_ARR_MEANING, "dim")
    for warning in day.warnings:
        say(warning.detail, "yellow")


def _show_period(found: Period) -> None:
    say(f"{found.property}, arrivals from {found.first} to {found.last}", "bold")
    lines = [*((g.name, g) for g in found.groups), *(("Total", t) for t in found.totals)]
    table(
        (found.by.replace("_", " ").capitalize(), *_FIGURES),
        (
            (name, f.currency, f.rooms, f.rooms_sold, f.room_nights, f.revenue, f.arr, f.opera_arr)
            for name, f in lines
        ),
    )
    say(_ARR_MEANING, "dim")
    provisional = [day.business_date for day in found.days if day.provisional]
    for label, days in (("Missing", found.missing_days), ("Provisional", provisional)):
        if days:
            say(f"{label}: {', '.join(_date_ranges(days))}", "yellow")
    for warning in found.warnings:
        say(warning.detail, "yellow")


def _date_ranges(days: Sequence[date]) -> Iterator[str]:
    for _, stretch in groupby(enumerate(days), lambda each: each[1].toordinal() - each[0]):
        first, *later = (day for _, day in stretch)
        yield f"{first} to {later[-1]}" if later else str(first)
