"""Commands for shares."""

from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.files import Days, after, id_in
from counterfoil.cli.output import AsJson, local, say, show, table

app = typer.Typer(rich_help_panel="Files")


@app.command()
def reserve(file_name: str, as_json: AsJson = False) -> None:
    """Make a place for a file that doesn't exist yet, so that it can be shared already."""
    reservation = api().files.reserve(file_name)
    show(reservation, as_json, lambda made: say(str(made.reservation_id)))


@app.command()
def share(
    link: Annotated[str, typer.Argument(help="A file's download_url, or a reservation's id.")],
    account: Annotated[str, typer.Argument(help="The recipient's name or id.")],
    days: Days = None,
    as_json: AsJson = False,
) -> None:
    """Let one account read one revision."""
    given = _id_or_text(link)
    file = given if isinstance(given, UUID) else api().files.receipt_at(link).file
    made = api().files.share(file, _id_or_text(account), expires_at=after(days))
    said = f"{made.recipient.name} can read {made.file_name} when signed in:\n{made.download_url}"
    show(made, as_json, lambda _: say(said))


@app.command("shares")
def list_shares(
    received: Annotated[bool, typer.Option("--received", help="What is shared with you.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the shares that you have made."""
    shares = list(api().files.shares(received=received))
    headers = ("File", "Revision", "From" if received else "To", "State", "Expires", "Link")
    rows = (
        (
            each.file_name,
            each.revision,
            (each.sharer if received else each.recipient).name,
            each.state,
            local(each.expires_at),
            each.download_url,
        )
        for each in shares
    )
    show(shares, as_json, lambda _: table(headers, rows))


@app.command()
def revoke(
    share: Annotated[UUID, typer.Argument(parser=id_in, metavar="LINK", help="Or the share's id.")],
    as_json: AsJson = False,
) -> None:
    """End a share at once."""
    ended = api().files.revoke(share)
    said = (
        f"The share of {ended.file_name} with {ended.recipient.name} has ended. "
        "A copy that was downloaded already can't be recalled."
    )
    show(ended, as_json, lambda _: say(said))


def _id_or_text(text: str) -> UUID | str:
    try:
        return UUID(text)
    except ValueError:
        return text
