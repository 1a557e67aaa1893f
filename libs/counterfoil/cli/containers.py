"""The two set-up steps of docker-compose.yml."""

from pathlib import Path

import typer

from counterfoil.home import Home

app = typer.Typer()
steps = typer.Typer(no_args_is_help=True)
app.add_typer(steps, name="containers", hidden=True)


@steps.command()
def hand_out(folder: Path) -> None:
    """Write each container's configuration and credentials into its own folder in FOLDER."""
    from counterfoil.stack import containers

    containers.write_files(Home.find(), folder)


@steps.command()
def provision() -> None:
    """Wait for the servers, and make each service's role, schema, key and bucket."""
    from counterfoil.stack import containers

    containers.provision(Home.find())
