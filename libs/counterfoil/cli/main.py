"""The `counterfoil` command. It gathers the commands of the modules beside it."""

import gc
import sys
from importlib import import_module
from importlib.metadata import entry_points, version
from pkgutil import iter_modules
from typing import Annotated

import typer

from counterfoil import cli
from counterfoil.cli import connection
from counterfoil.cli.output import fail
from counterfoil.home import Home
from counterfoil.stack.server import StackError
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.disk import NO_ROOM, is_full

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)


def _add(commands: typer.Typer) -> None:
    """Typer leaves a group's help panel behind when it lifts the commands out of the group."""
    for command in commands.registered_commands:
        if not isinstance(command.rich_help_panel, str):
            command.rich_help_panel = commands.rich_help_panel
    app.add_typer(commands)


for module in iter_modules(cli.__path__, f"{cli.__name__}."):
    if module.name != __name__ and (commands := getattr(import_module(module.name), "app", None)):
        _add(commands)
# Commands that need a service's own code, which this package may not import.
for entry_point in entry_points(group="counterfoil.commands"):
    _add(entry_point.load())


def _show_version(asked: bool) -> None:
    if asked:
        print(version("counterfoil"))
        raise typer.Exit


@app.callback()
def counterfoil(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A runtime for back-office agents, where done means a receipt.

    Commands talk to the home in COUNTERFOIL_HOME as admin,
    or to COUNTERFOIL_URL with COUNTERFOIL_API_KEY.
    """
    context.call_on_close(connection.close)


def main() -> None:
    gc.freeze()  # collecting the modules at exit would take a fifth of a command's time
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="counterfoil")
    except Refusal as refusal:
        fail(refusal)
    except (StackError, OSError) as error:
        fail(_with_disk_hint(error))


def _with_disk_hint(error: Exception) -> Exception:
    from counterfoil.stack.health import disk_full

    if is_full((home := Home.find()).path) and disk_full(home) not in str(error):
        return StackError(f"{disk_full(home)}\n{error}")
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return StackError(f"The disk is full. {error}")
    return error
