"""Commands for files."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, ExistingFile, local, say, show, table
from counterfoil_contracts.artifact_store import (
    ActiveContent,
    Facts,
    ListedFile,
    MarkupFinding,
    Receipt,
)

app = typer.Typer(rich_help_panel="Files")

Link = Annotated[str, typer.Argument(help="A file's download_url.")]
Days = Annotated[
    float | None, typer.Option("--days", min=0, max=36500, help="Expire after so many days.")
]


def id_in(link: str) -> UUID:
    """An artifact or a share may be named by its id or by its link, whichever is at hand."""
    if found := re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", link, re.IGNORECASE):
        return UUID(found[0])
    raise typer.BadParameter("give a download_url or an id")


def after(days: float | None) -> datetime | None:
    return None if days is None else datetime.now(UTC) + timedelta(days=days)


@app.command()
def upload(
    path: ExistingFile,
    artifact: Annotated[
        UUID | None, typer.Option(parser=id_in, metavar="LINK", help="Add a revision to this file.")
    ] = None,
    reservation: Annotated[UUID | None, typer.Option(help="Save on this reservation.")] = None,
    days: Days = None,
    as_json: AsJson = False,
) -> None:
    """Store a file. A page that would run or load anything is refused."""
    try:
        file = api().files.upload(
            path, artifact_id=artifact, reservation_id=reservation, expires_at=after(days)
        )
    except ActiveContent as refusal:
        if not as_json:
            _show_findings(path, [MarkupFinding(**found) for found in refusal.members["findings"]])
        raise
    said = f"Saved {file.file_name} as revision {file.revision}.\n{file.download_url}"
    show(file, as_json, lambda _: say(said))


def _show_findings(path: Path, findings: Sequence[MarkupFinding]) -> None:
    for found in findings:
        times = f", {found.count} times" if found.count > 1 else ""
        say(f"{path}{f':{found.line}' if found.line else ''}: {found.kind} in {found.place}{times}")
        say(f"    {found.excerpt}", style="dim")
        say(f"    {found.remedy}")


@app.command("files")
def list_files(
    artifact: Annotated[
        UUID | None,
        typer.Argument(parser=id_in, metavar="[LINK]", help="List this file's revisions."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List your files."""
    files = list(api().files.revisions(artifact) if artifact else api().files.list())
    rows = ((f.file_name, f.size, _saved(f), f.state, f.download_url) for f in files)
    show(files, as_json, lambda _: table(("Name", "Bytes", "Saved", "State", "Link"), rows))


def _saved(file: ListedFile) -> str | None:
    at = local(file.committed_at)
    return f"{at} by {file.acted_by.name}" if file.acted_by else at


@app.command()
def download(
    link: Link,
    output: Annotated[str, typer.Option("--output", "-o", help="A file or a folder.")] = ".",
    as_json: AsJson = False,
) -> None:
    """Save a file, and check its hash."""
    saved = api().files.download(link, output)
    show({"path": saved}, as_json, lambda _: say(f"Saved {saved}. Its hash matches the ledger's."))


@app.command()
def receipt(link: Link, as_json: AsJson = False) -> None:
    """Show the six facts between making a file and your having it."""
    show(api().files.receipt_at(link), as_json, show_receipt)


@app.command()
def deliveries(
    artifact: Annotated[UUID, typer.Argument(parser=id_in, metavar="LINK")],
    previews: Annotated[bool, typer.Option("--previews", help="Who else previewed it.")] = False,
    as_json: AsJson = False,
) -> None:
    """List who downloaded any revision of a file of yours."""
    made = list(api().files.deliveries(artifact, previews=previews))
    rows = ((local(d.at), d.account_name, d.revision, d.outcome) for d in made)
    show(made, as_json, lambda _: table(("At", "Account", "Revision", "Outcome"), rows))


@app.command(rich_help_panel="Administer")
def verify(as_json: AsJson = False) -> None:
    """Check every stored revision against its hash. The exit status is 1 if any is damaged."""
    checked, damaged = 0, []
    for revision in api().files.verify():
        checked += 1
        if revision.damage:
            damaged.append(revision)

    def for_people(_: object) -> None:
        for each in damaged:
            say(f"{each.artifact_id}, revision {each.revision}: {each.damage}", style="red")
        say(f"Revisions checked: {checked:,}. Damaged: {len(damaged):,}.")

    show({"checked": checked, "damaged": damaged}, as_json, for_people)
    if damaged:
        raise typer.Exit(1)


def show_receipt(receipt: Receipt) -> None:
    facts = ((name, getattr(receipt, name)) for name in Facts.model_fields)
    table(
        ("Fact", "Attested by", "At"),
        (
            (name, fact.attested_by, f"{fact.at.astimezone():%F %T.%f}"[:-3])
            if fact
            else (name, "missing", None)
            for name, fact in facts
        ),
    )
    if receipt.acted_by:
        say(f"Saved by {receipt.acted_by.name}, acting for its owner.")
