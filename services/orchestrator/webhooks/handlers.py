"""Adds, lists and deletes webhooks, and lists their deliveries or sends them again."""

from inspect import cleandoc
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.webhooks import (
    MAX_RESENT,
    CreateWebhook,
    DeleteWebhook,
    DeliveryStatus,
    EventType,
    EventTypes,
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
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.http_client import OutboundError
from counterfoil_runtime.work import Work
from orchestrator.registry.event_types import require_event
from orchestrator.state import Orchestrator
from orchestrator.tables import webhook_deliveries as deliveries
from orchestrator.tables import webhooks
from orchestrator.webhooks.deliveries import queue_again

feature = Feature()


def _count(status: DeliveryStatus) -> sa.Label[int]:
    own = (deliveries.c.webhook_id == webhooks.c.id, deliveries.c.status == status)
    return sa.select(sa.func.count()).where(*own).label(status)


_WEBHOOKS = sa.select(
    *webhooks.c["id", "url", "events", "created_at"], _count("pending"), _count("parked")
)


@feature.handles(ListEventTypes)
async def list_event_types(query: ListEventTypes, work: Work[Orchestrator]) -> EventTypes:
    items = (
        EventType(type=name, description=cleandoc(event.__doc__ or ""), fields=event.field_paths())
        for name, event in work.state.events.items()
    )
    return EventTypes(items=tuple(items))


@feature.handles(CreateWebhook)
async def create_webhook(command: CreateWebhook, work: Work[Orchestrator]) -> NewWebhook:
    for name in command.events:
        require_event(work.state, name, field="events")
    try:
        work.state.settings.webhook_policy.check(command.url)
    except OutboundError as error:
        raise invalid_field("url", error.detail) from None
    row = webhooks.insert().values(
        id=command.signing.webhook_id,
        url=command.url,
        events=list(dict.fromkeys(command.events)),
        secret=command.signing.secret,
        created_at=work.now,
    )
    await work.db.execute(row)
    return NewWebhook(**dict(await _load(work, command.signing.webhook_id)))


@feature.handles(GetWebhook)
async def get_webhook(query: GetWebhook, work: Work) -> Webhook:
    return await _load(work, query.webhook_id)


@feature.handles(ListWebhooks)
async def list_webhooks(query: ListWebhooks, work: Work) -> Page[Webhook]:
    return await work.db.page(Webhook, _WEBHOOKS, webhooks.c.id, query.paging)


@feature.handles(DeleteWebhook)
async def delete_webhook(command: DeleteWebhook, work: Work) -> Done:
    await _load(work, command.webhook_id)
    await work.db.execute(webhooks.delete().filter_by(id=command.webhook_id))
    return Done()


@feature.handles(ListWebhookDeliveries)
async def list_deliveries(query: ListWebhookDeliveries, work: Work) -> Page[WebhookDelivery]:
    await _load(work, query.webhook_id)
    wanted = deliveries.select().filter_by(webhook_id=query.webhook_id)
    if query.status:
        wanted = wanted.filter_by(status=query.status)
    return await work.db.page(WebhookDelivery, wanted, deliveries.c.id, query.paging)


@feature.handles(ResendDelivery)
async def resend_delivery(command: ResendDelivery, work: Work) -> WebhookDelivery:
    own = deliveries.c.webhook_id == command.webhook_id
    if queued := await queue_again(work, own, deliveries.c.id == command.delivery_id):
        return queued[0]
    raise NotFound(Text("The webhook has no delivery {id}.", id=command.delivery_id))


@feature.handles(ResendParked)
async def resend_parked(command: ResendParked, work: Work) -> Webhook:
    parked = sa.select(deliveries.c.id).filter_by(webhook_id=command.webhook_id, status="parked")
    oldest = parked.order_by(deliveries.c.id).limit(MAX_RESENT).correlate(None)
    await queue_again(work, deliveries.c.id.in_(oldest))
    return await _load(work, command.webhook_id)


async def _load(work: Work, id: UUID) -> Webhook:
    if webhook := await work.db.first(Webhook, _WEBHOOKS.where(webhooks.c.id == id)):
        return webhook
    raise NotFound(Text("There is no webhook {id}.", id=id))
