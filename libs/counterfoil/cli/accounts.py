"""Commands for accounts and keys."""

from typing import Annotated
from uuid import UUID

import typer

from counterfoil import Client
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_contracts.download_gateway import Account, NewAccount, NewKey
from counterfoil_contracts.refusals import NotFound

app = typer.Typer()
accounts = typer.Typer(no_args_is_help=True)
keys = typer.Typer(no_args_is_help=True)
app.add_typer(accounts, name="accounts", help="Manage accounts.", rich_help_panel="Administer")
app.add_typer(keys, name="keys", help="Manage your API keys.", rich_help_panel="Administer")

Roles = Annotated[list[str] | None, typer.Option("--role", help="Repeat it for each role.")]
Who = Annotated[str, typer.Argument(help="Its name or id.")]


def _id_of(who: str | None, client: Client) -> UUID:
    if who is None:
        return client.accounts.me().id
    for account in client.accounts.all():
        if who.casefold() in (str(account.id), account.name.casefold()):
            return account.id
    raise NotFound(f"There is no account {who}. `counterfoil accounts list` shows them.")


def _show_secret(made: NewAccount | NewKey) -> None:
    if made.api_key is None:  # a repeated request is not told the secret
        say(f"Made {made.name} ({made.id}), but its key was lost on the way. Make another key.")
        return
    say(f"Made {made.name} ({made.id}). The key is shown only now:")
    say(made.api_key, "bold")


def _show_accounts(*found: Account) -> None:
    rows = ((a.id, a.name, " ".join(a.roles), "disabled" if a.disabled_at else "") for a in found)
    table(("Id", "Name", "Roles", ""), rows)


@accounts.command("create")
def create_account(
    name: str,
    roles: Roles = None,
    time_zone: Annotated[str | None, typer.Option(help="Such as Asia/Shanghai.")] = None,
    testing: Annotated[bool, typer.Option("--testing", help="Let the patrol use it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make an account and its first key."""
    with Client.from_environment() as client:
        made = client.accounts.create(name, roles or (), time_zone=time_zone, testing=testing)
    show(made, as_json, _show_secret)


@accounts.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts."""
    with Client.from_environment() as client:
        show(list(client.accounts.all()), as_json, lambda found: _show_accounts(*found))


@accounts.command()
def set_roles(account: Who, roles: Roles = None, as_json: AsJson = False) -> None:
    """Replace an account's roles."""
    with Client.from_environment() as client:
        show(
            client.accounts.change(_id_of(account, client), roles=roles or ()),
            as_json,
            _show_accounts,
        )


@accounts.command()
def disable(account: Who, as_json: AsJson = False) -> None:
    """Refuse an account's keys and its shares from the next request on."""
    with Client.from_environment() as client:
        show(client.accounts.disable(_id_of(account, client)), as_json, _show_accounts)


@accounts.command()
def enable(account: Who, as_json: AsJson = False) -> None:
    """Undo `disable`."""
    with Client.from_environment() as client:
        show(client.accounts.enable(_id_of(account, client)), as_json, _show_accounts)


@app.command(rich_help_panel="Run")
def console(
    account: Annotated[
        str | None, typer.Argument(help="Another account's name, for admin.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a link that signs a browser in to the console, once."""
    with Client.from_environment() as client:
        link = client.accounts.sign_in_link(_id_of(account, client))
    show(link, as_json, lambda _: say(f"{client.url}{link.url}"))


@accounts.command()
def set_password(
    password: Annotated[
        str, typer.Option(prompt=True, confirmation_prompt=True, hide_input=True, hidden=True)
    ],
    account: Annotated[str | None, typer.Argument(help="Another account, for admin.")] = None,
) -> None:
    """Set the password for the console."""
    with Client.from_environment() as client:
        client.accounts.set_password(_id_of(account, client), password)
    say("The password is set.")


@keys.command("create")
def create_key(
    name: str,
    agent: Annotated[bool, typer.Option("--agent", help="For a program, not a person.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make another key for your account."""
    with Client.from_environment() as client:
        show(
            client.accounts.create_key(name, "agent" if agent else "person"), as_json, _show_secret
        )


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List your keys."""
    with Client.from_environment() as client:
        found = list(client.accounts.keys())
    rows = ((k.id, k.name, k.kind, "revoked" if k.revoked_at else "") for k in found)
    show(found, as_json, lambda _: table(("Id", "Name", "Kind", ""), rows))


@keys.command()
def revoke(key_id: UUID, as_json: AsJson = False) -> None:
    """Refuse a key from the next request on."""
    with Client.from_environment() as client:
        show(client.accounts.revoke_key(key_id), as_json, lambda key: say(f"Revoked {key.name}."))
