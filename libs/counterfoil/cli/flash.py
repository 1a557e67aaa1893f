"""The command for the morning flash."""

from datetime import date
from typing import Annotated

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, say, show
from counterfoil_contracts.arr_ingest.flash import Flash
from counterfoil_contracts.i18n import Language
from counterfoil_flash import headlines

app = typer.Typer(rich_help_panel="Hotel")


@app.command()
def flash(
    properties: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    day: Annotated[
        date | None,
        typer.Option(parser=date.fromisoformat, metavar="YYYY-MM-DD", help="An earlier morning."),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="Save the page in this file or folder.")
    ] = None,
    language: Language = "en",
    as_json: AsJson = False,
) -> None:
    """Show last night, the month to date and the books, or save them as a page with charts."""
    client, wanted = api(), properties or ()
    if output is None:
        show(client.flash.get(wanted, day=day), as_json, lambda got: show_flash(got, language))
        return
    saved = client.flash.save(wanted, day=day, language=language)
    path = client.files.download(saved.file, output)
    show(saved.file, as_json, lambda file: say(f"Saved {path}\n{file.download_url}"))


def show_flash(flash: Flash, language: Language = "en") -> None:
    lines = headlines(flash, max_hotels=len(flash.hotels)).render(language)
    say(lines or "You have no hotel with a profile or an export yet.")
