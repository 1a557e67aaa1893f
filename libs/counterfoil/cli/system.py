"""Commands for operators."""

from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_runtime.discovery import installed_services

app = typer.Typer()
parked = typer.Typer(no_args_is_help=True)
app.add_typer(parked, name="parked", help="What kept failing.", rich_help_panel="Administer")


@parked.command("list")
def list_parked(as_json: AsJson = False) -> None:
    """List the events and tasks that each service has given up on."""
    found = {name: list(api().system.parked(name)) for name in installed_services()}
    rows = ((name, p.id, p.kind, p.error) for name, items in found.items() for p in items)
    show(found, as_json, lambda _: table(("Service", "Id", "Kind", "Error"), rows))


@parked.command()
def replay(service: str, parked_id: UUID, as_json: AsJson = False) -> None:
    """Try one again, once its cause is mended."""
    api().system.replay(service, parked_id)
    show({"replayed": parked_id}, as_json, lambda _: say("It will be tried again."))
