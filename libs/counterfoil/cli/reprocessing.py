"""Follows a range of days that is being processed again."""

from time import monotonic

import typer

from counterfoil import Client
from counterfoil.cli.output import say, say_aside, show, table
from counterfoil_contracts.arr_ingest.reprocessing import Reprocessing

_POLL_SECONDS = 2


def follow(client: Client, run: Reprocessing, as_json: bool, wait: float) -> None:
    """Exits with 1 if a day has failed, and with 3 if the wait ends first."""
    end, told = monotonic() + wait, None
    while run.status == "processing" and (left := end - monotonic()) > 0:
        if (ended := sum(day.has_ended() for day in run.days)) != told:
            say_aside(f"{ended} of {len(run.days)} days…")
        run, told = client.reprocessing.get(run.id, wait=min(left, _POLL_SECONDS)), ended
    show(run, as_json, _show)
    if run.status == "failed":
        raise typer.Exit(1)
    if wait and run.status == "processing":
        raise typer.Exit(3)


def _show(run: Reprocessing) -> None:
    say(f"{run.property}, {run.first} to {run.last}: {run.status}", "bold")
    rows = ((day.business_date, day.status.replace("_", " "), day.version_no) for day in run.days)
    table(("Day", "Status", "Version"), rows)
    for day in run.days:
        if day.error:
            say(f"{day.business_date}: {day.error.detail}", "red")
    if run.status == "processing":
        say_aside(f"It goes on. To follow it: counterfoil versions progress {run.id}")
