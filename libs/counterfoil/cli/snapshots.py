"""Commands for the History and Forecast files that hotels have sent."""

from itertools import islice
from typing import Annotated

import typer

from counterfoil.cli.arr import Date, show_snapshot
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, local, say, show, table
from counterfoil_contracts.arr_ingest.snapshots import Snapshot

app = typer.Typer()
snapshots = typer.Typer(no_args_is_help=True)
app.add_typer(
    snapshots, name="snapshots", help="A hotel's History and Forecast.", rich_help_panel="Hotel"
)


@snapshots.command("list")
def list_snapshots(property: str, limit: int = 20, as_json: AsJson = False) -> None:
    """List a hotel's snapshots and their versions, the latest first."""
    show(list(islice(api().snapshots.list(property), max(limit, 0))), as_json, _show_versions)


@snapshots.command("show")
def show_one(
    property: str, as_of: Date, version_no: int | None = None, as_json: AsJson = False
) -> None:
    """Show what one file said. With --json, that includes each night."""
    found = api().snapshots.get(property, as_of, version_no=version_no)
    show(found, as_json, show_snapshot)
    for warning in () if as_json else found.warnings:
        say(warning.detail, "yellow")


@snapshots.command()
def restore(property: str, as_of: Date, version_no: int, as_json: AsJson = False) -> None:
    """Make a version win over the others of its day."""
    restored = api().snapshots.restore(property, as_of, version_no)
    show(restored, as_json, lambda _: _show_versions([restored]))


@snapshots.command()
def erase(
    property: str,
    as_of: Date,
    version_no: Annotated[int | None, typer.Option(help="Otherwise all its versions.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a snapshot for good: its nights, its stored file, and files made from it."""
    if not yes:
        versions = f"version {version_no}" if version_no else "every version"
        question = f"Erase {versions} of {property} as of {as_of}? It can't be undone."
        typer.confirm(question, abort=True, err=True)
    erasure = api().snapshots.erase(property, as_of, version_no=version_no)
    show(erasure, as_json, lambda _: say("Erased."))


def _show_versions(found: list[Snapshot]) -> None:
    table(
        ("As of", "Version", "", "Nights", "Committed", "Warnings"),
        (
            (
                s.as_of,
                s.version_no,
                "current" if s.current else "",
                f"{s.first_night} to {s.last_night}",
                local(s.committed_at),
                ", ".join(warning.code for warning in s.warnings),
            )
            for s in found
        ),
    )
