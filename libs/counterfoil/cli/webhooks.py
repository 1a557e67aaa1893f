"""Commands for webhooks, and the list of events."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, local, say, show, table
from counterfoil_contracts.orchestrator.webhooks import (
    DeliveryStatus,
    EventType,
    NewWebhook,
    Webhook,
    WebhookDelivery,
)

app = typer.Typer()
webhooks = typer.Typer(no_args_is_help=True)
app.add_typer(
    webhooks, name="webhooks", help="Tell other systems of events.", rich_help_panel="Assistant"
)


@app.command("events", rich_help_panel="Assistant")
def list_events(as_json: AsJson = False) -> None:
    """List the types of event that webhooks and tasks can name, with their fields."""

    def for_people(found: Sequence[EventType]) -> None:
        rows = ((each.type, each.description, ", ".join(each.fields)) for each in found)
        table(("Type", "Means", "Fields"), rows)

    show(api().webhooks.event_types(), as_json, for_people)


def _show_webhooks(*found: Webhook) -> None:
    rows = ((w.id, w.url, ", ".join(w.events), w.pending, w.parked) for w in found)
    table(("Id", "URL", "Events", "Pending", "Parked"), rows)


def _show_deliveries(*found: WebhookDelivery) -> None:
    rows = (
        (d.id, d.event_type, local(d.created_at), d.status, d.tries, d.last_error) for d in found
    )
    table(("Id", "Event", "Created", "Status", "Tries", "Last error"), rows)


@webhooks.command()
def add(
    url: str,
    events: Annotated[list[str], typer.Argument(help="Types that `counterfoil events` lists.")],
    as_json: AsJson = False,
) -> None:
    """Post each of these events to a URL from now on, signed with a new secret."""

    def for_people(made: NewWebhook) -> None:
        _show_webhooks(made)
        say(f"Its secret, shown only once: {made.secret}")

    show(api().webhooks.create(url, events), as_json, for_people)


@webhooks.command("list")
def list_webhooks(as_json: AsJson = False) -> None:
    """List the webhooks."""
    show(list(api().webhooks.all()), as_json, lambda found: _show_webhooks(*found))


@webhooks.command("show")
def show_webhook(webhook_id: UUID, as_json: AsJson = False) -> None:
    """Show one webhook."""
    show(api().webhooks.get(webhook_id), as_json, _show_webhooks)


@webhooks.command()
def delete(webhook_id: UUID, as_json: AsJson = False) -> None:
    """Delete a webhook with its deliveries, sent or not."""
    api().webhooks.delete(webhook_id)
    show({}, as_json, lambda _: say("Deleted."))


@webhooks.command()
def deliveries(
    webhook_id: UUID,
    status: Annotated[DeliveryStatus | None, typer.Option()] = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    as_json: AsJson = False,
) -> None:
    """List a webhook's deliveries, the newest first."""
    newest = list(islice(api().webhooks.deliveries(webhook_id, status), limit))
    show(newest, as_json, lambda found: _show_deliveries(*found))


@webhooks.command()
def resend(
    webhook_id: UUID,
    delivery_id: Annotated[UUID | None, typer.Argument(help="Or else the parked ones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Send a delivery again, or all that are parked."""
    if delivery_id:
        show(api().webhooks.resend(webhook_id, delivery_id), as_json, _show_deliveries)
    else:
        show(api().webhooks.resend_parked(webhook_id), as_json, _show_webhooks)
