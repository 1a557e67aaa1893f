"""Webhooks, their deliveries, and the types of event that webhooks and tasks can name."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field, StringConstraints

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.endpoints import EVENTS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Incidental, Model
from counterfoil_contracts.values import Done, Page, Paging, WebAddress

MAX_RESENT = 5000

EventName = Annotated[str, StringConstraints(max_length=100)]
DeliveryStatus = Literal["pending", "delivered", "parked"]

_ADMIN = Access(role="admin", agents=False)


class EventType(Model):
    type: str
    description: str
    fields: tuple[str, ...] = Field(description="What a webhook is sent, and a task can refer to")


class EventTypes(Model):
    items: tuple[EventType, ...]


class ListEventTypes(Query[EventTypes]):
    """Counterfoil's own types of event, and those of the installed skills."""

    endpoint = EVENTS.get("/event-types")
    access = ANY_ACCOUNT


class WebhookPlan(Model):
    url: WebAddress
    events: tuple[EventName, ...] = Field(
        min_length=1, max_length=500, description="Such as day.committed"
    )


class Webhook(Model):
    id: UUID
    url: str
    events: tuple[str, ...]
    created_at: AwareDatetime
    pending: int = Field(description="How many deliveries are still being tried")
    parked: int = Field(description="How many deliveries were given up")


class NewWebhook(Webhook):
    secret: str | None = Field(None, description="Shown once: a repeated request has none")


class SigningSecret(Model):
    """The gateway makes it, so that the reply, which the inbox stores, need not hold it."""

    webhook_id: UUID
    secret: str = Field(repr=False)


class CreateWebhook(WebhookPlan, Command[NewWebhook]):
    access = _ADMIN

    signing: Annotated[SigningSecret, Incidental]


class GetWebhook(Query[Webhook]):
    endpoint = EVENTS.get("/webhooks/{webhook_id}")
    access = _ADMIN

    webhook_id: UUID


class ListWebhooks(Query[Page[Webhook]]):
    endpoint = EVENTS.get("/webhooks")
    access = _ADMIN

    paging: Paging = Paging()


class DeleteWebhook(Command[Done]):
    """Deletes its deliveries too, sent or not."""

    endpoint = EVENTS.delete("/webhooks/{webhook_id}")
    access = _ADMIN

    webhook_id: UUID


class WebhookDelivery(Model):
    id: UUID
    webhook_id: UUID
    event_id: UUID = Field(description="The body's `id` and the header `webhook-id`, on every try")
    event_type: str
    status: DeliveryStatus
    tries: int
    last_error: Text | None
    created_at: AwareDatetime
    last_try_at: AwareDatetime | None
    next_try_at: AwareDatetime | None


class ListWebhookDeliveries(Query[Page[WebhookDelivery]]):
    """The newest first."""

    endpoint = EVENTS.get("/webhooks/{webhook_id}/deliveries")
    access = _ADMIN

    webhook_id: UUID
    status: DeliveryStatus | None = None
    paging: Paging = Paging()


class ResendDelivery(Command[WebhookDelivery]):
    """Sends it now, whatever its status, with the same id and body. It is retried as at first."""

    endpoint = EVENTS.post("/webhooks/{webhook_id}/deliveries/{delivery_id}/resend")
    access = _ADMIN

    webhook_id: UUID
    delivery_id: UUID


class ResendParked(Command[Webhook]):
    """Sends the webhook's parked deliveries again, the oldest 5,000 at most."""

    endpoint = EVENTS.post("/webhooks/{webhook_id}/resend")
    access = _ADMIN

    webhook_id: UUID
