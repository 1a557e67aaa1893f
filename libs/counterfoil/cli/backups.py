"""Commands that take a backup, and restore one."""

from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from counterfoil.backup.folder import Folder, Manifest
from counterfoil.cli.output import AsJson, errors, say, show
from counterfoil.home import Home

app = typer.Typer(rich_help_panel="Run")


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], as_json: AsJson = False
) -> None:
    """Copy the ledgers and the files into a folder, while everything keeps running."""
    from counterfoil.backup.snapshot import take_backup

    with errors.status("Backing up"):
        manifest = take_backup(Home.find(), Folder(folder))
    show(manifest, as_json, lambda _: say(f"Saved {_contents(manifest)} in {folder}.", "green"))


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="What `counterfoil backup` wrote.")],
    check: Annotated[
        bool, typer.Option("--check", help="Only check that the backup is whole.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fill an empty home, and its empty servers, from a backup."""
    from counterfoil.backup import recovery

    if check:
        manifest = Folder(folder).checked()
        told = f"The backup is whole. It has {_contents(manifest)}."
    else:
        with errors.status("Restoring"):
            manifest = recovery.restore(Home.find(), Folder(folder))
        told = f"Restored {_contents(manifest)}. Next: `counterfoil up`, and `counterfoil verify`."
    show(manifest, as_json, lambda _: say(told, "green"))


def _contents(manifest: Manifest) -> str:
    return (
        f"the ledgers as of {manifest.taken_at.astimezone():%F %T %Z} "
        f"and {manifest.objects:,} objects ({decimal(manifest.object_bytes)})"
    )
