"""Commands for roles."""

from typing import Annotated

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_contracts.download_gateway import Holders
from counterfoil_contracts.orchestrator.roles import RoleInfo

app = typer.Typer()
roles = typer.Typer(no_args_is_help=True)
app.add_typer(roles, name="roles", help="Manage roles.", rich_help_panel="Administer")


def _show_roles(found: list[RoleInfo]) -> None:
    rows = (
        (r.name, _source(r), _names(r.holders), ", ".join(r.used_by), r.description) for r in found
    )
    table(("Role", "Comes from", "Held by", "Used by", ""), rows)


def _source(role: RoleInfo) -> str:
    return ", ".join(role.skills) if role.source == "skill" else role.source.replace("_", " ")


def _names(holders: Holders) -> str:
    others = holders.count - len(holders.first)
    return ", ".join(a.name for a in holders.first) + (f" and {others} more" if others else "")


@roles.command("list")
def list_roles(as_json: AsJson = False) -> None:
    """List the roles, where each comes from and who holds it."""
    show(list(api().accounts.roles()), as_json, _show_roles)


@roles.command()
def create(
    name: str,
    description: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: AsJson = False,
) -> None:
    """Make a role, to give to accounts, capabilities and tasks."""
    show(api().accounts.create_role(name, description), as_json, lambda _: say(f"Made {name}."))


@roles.command()
def remove(name: str, as_json: AsJson = False) -> None:
    """Remove a role that you made, unless it is held or in use."""
    api().accounts.remove_role(name)
    show({"removed": name}, as_json, lambda _: say(f"Removed {name}."))
