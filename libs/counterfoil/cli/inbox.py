"""Commands for notifications."""

from itertools import islice
from typing import Annotated, Literal
from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, checked, local, say, show
from counterfoil_contracts.orchestrator.inbox import ChosenPreferences, Notification, Preferences

app = typer.Typer(rich_help_panel="Assistant")


@app.command()
def inbox(
    unread: Annotated[bool, typer.Option("--unread", help="Only what you have not read.")] = False,
    mark_read: Annotated[bool, typer.Option("--mark-read", help="Mark what is shown.")] = False,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    as_json: AsJson = False,
) -> None:
    """Show your latest notifications."""
    found = list(islice(api().inbox.notifications(unread=unread), limit))
    show(found, as_json, _show_notifications)
    for notification in found if mark_read else ():
        api().inbox.mark_read(notification.id)


def _show_notifications(found: list[Notification]) -> None:
    for each in found:
        say(f"{local(each.created_at)}  {each.title}", None if each.read_at else "bold")
        say("\n".join(filter(None, (each.body, each.link))) + "\n")
    if not found:
        say("There is nothing.")


@app.command()
def notify(
    language: Annotated[Literal["en", "zh"] | None, typer.Option()] = None,
    channel: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:TO]", help="For admin. Repeat it for each; '' for none."),
    ] = None,
    account: Annotated[UUID | None, typer.Option(help="For admin: whose, if not yours.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the language of notifications, and where they go besides the inbox."""
    named = (each.partition(":") for each in channel or () if each)
    channels = [{"name": name, "to": to or None} for name, _, to in named] if channel else None
    preferences = api().inbox.preferences(account)
    if language or channel:
        language = language or preferences.language
        chosen = checked(ChosenPreferences, language=language, channels=channels)
        preferences = api().inbox.choose(chosen, account)
    show(preferences, as_json, _show_preferences)


def _show_preferences(preferences: Preferences) -> None:
    places = (f"{c.name} ({c.to})" if c.to else c.name for c in preferences.channels)
    say(f"Language: {preferences.language or 'that of the installation'}")
    say(f"To: {', '.join(['the inbox', *places])}")
