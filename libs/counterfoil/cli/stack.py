"""Commands that run an installation."""

import gc
import json
from pathlib import Path
from typing import Annotated

import typer
from dotenv import load_dotenv
from pydantic import ValidationError

from counterfoil.cli.output import AsJson, errors, say, show, table
from counterfoil.home import Home
from counterfoil.stack.server import StackError
from counterfoil_runtime.discovery import installed_services

app = typer.Typer(rich_help_panel="Run")


@app.command()
def up(
    detach: Annotated[bool, typer.Option("--detach", help="Return once it is ready.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The gateway's port; 0 takes a free one.")
    ] = None,
) -> None:
    """Start the servers and the services."""
    from counterfoil.stack import control

    home = Home.find()

    def ready(url: str) -> None:
        say(f"Counterfoil is ready at {url}", "green")
        say(f"The key of the account admin is in {home.admin_key_file}")

    if not detach:
        return control.run(home, port, ready)
    with errors.status("Starting"):
        url = control.start_detached(home, port)
    return ready(url)


@app.command()
def down() -> None:
    """Stop the servers and the services. Their data stays."""
    from counterfoil.stack import control

    control.stop(Home.find())
    say("Stopped.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what is running, and what is wrong with it."""
    from counterfoil.stack import health

    found = health.examine(Home.find())

    def for_people(_: object) -> None:
        partly = any(process.pid for process in found.processes)
        say(found.url or ("The gateway is not running." if partly else "Not running."))
        if found.processes:
            table(("Process", "Pid", "State"), ((p.name, p.pid, p.state) for p in found.processes))
        for problem in found.problems:
            say(problem, "red")

    show(found.model_dump(exclude={"processes": {"__all__": {"started_at"}}}), as_json, for_people)


@app.command()
def adopt() -> None:
    """Make this home the owner of the data on your own servers. Stop the former one first."""
    from counterfoil.stack import ownership
    from counterfoil.stack.supervisor import servers_of

    home = Home.find()
    say(f"The data at {', '.join(ownership.adopt(servers_of(home)))} now belongs to {home.path}.")


@app.command()
def serve(
    service: str,
    env_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Settings that override the environment."),
    ] = None,
) -> None:
    """Run one service, set up from the environment."""
    if env_file:
        load_dotenv(env_file, override=True, interpolate=False, encoding="utf-8-sig")
    gc.disable()  # until the service runs, since imports leave nothing to collect
    from counterfoil_runtime import replica
    from counterfoil_runtime.migrate import NewerLedger
    from counterfoil_runtime.service import load_service
    from counterfoil_runtime.settings import RuntimeSettings

    if service not in installed_services():
        raise StackError(f"The services are {', '.join(installed_services())}.")
    try:
        replica.serve(load_service(service), RuntimeSettings())
    except NewerLedger as error:
        raise StackError(str(error)) from None
    except ValidationError as error:
        causes = (f"COUNTERFOIL_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise StackError("\n".join(causes)) from None


@app.command()
def nats_users() -> None:
    """Print the users and grants to give your own NATS cluster. It holds their passwords."""
    from counterfoil.stack.nats import Nats

    print(f"users: {json.dumps(Nats(Home.find(), installed_services()).users(), indent=2)}")
