"""`client.webhooks`: webhooks, their deliveries, and the types of event."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.webhooks import (
    DeleteWebhook,
    DeliveryStatus,
    EventType,
    GetWebhook,
    ListEventTypes,
    ListWebhookDeliveries,
    ListWebhooks,
    NewWebhook,
    ResendDelivery,
    ResendParked,
    Webhook,
    WebhookDelivery,
)


class Webhooks(Resource):
    def event_types(self) -> tuple[EventType, ...]:
        return self._send(ListEventTypes).items

    def create(self, url: str, events: Iterable[str]) -> NewWebhook:
        wanted = {"url": url, "events": list(events)}
        return self._http.call(NewWebhook, "POST", route("webhooks"), json=wanted)

    def all(self) -> Iterator[Webhook]:
        return self._list(ListWebhooks)

    def get(self, webhook_id: UUID) -> Webhook:
        return self._send(GetWebhook, webhook_id=webhook_id)

    def delete(self, webhook_id: UUID) -> None:
        self._send(DeleteWebhook, webhook_id=webhook_id)

    def deliveries(
        self, webhook_id: UUID, status: DeliveryStatus | None = None
    ) -> Iterator[WebhookDelivery]:
        return self._list(ListWebhookDeliveries, webhook_id=webhook_id, status=status)

    def resend(self, webhook_id: UUID, delivery_id: UUID) -> WebhookDelivery:
        return self._send(ResendDelivery, webhook_id=webhook_id, delivery_id=delivery_id)

    def resend_parked(self, webhook_id: UUID) -> Webhook:
        return self._send(ResendParked, webhook_id=webhook_id)
