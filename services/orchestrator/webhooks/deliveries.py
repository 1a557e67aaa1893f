"""Sends an event to each webhook that names it, until the receiver takes it or time is up."""

from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.console import webhook_page
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.webhooks import WebhookDelivery
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.http_client import OutboundError, http_client, parse_url, require_success
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.retention import DAILY, delete_in_batches, history_cutoff
from counterfoil_runtime.work import Task, Work
from counterfoil_skills import NewNotification, notify
from orchestrator.state import Orchestrator
from orchestrator.tables import webhook_deliveries as deliveries
from orchestrator.tables import webhooks
from orchestrator.webhooks.message import cloud_event, signed_headers

feature = Feature()

_LONGEST_DELAY_SECONDS = 900


class SendWebhook(Task):
    """One try. It lapses if the delivery has been given another time since."""

    delivery_id: UUID
    due_at: datetime


class _Outgoing(WebhookDelivery):
    url: str
    secret: str
    body: str
    queued_at: datetime


async def queue(event: PublicEvent, work: Work) -> None:
    """Ids sort by time, so a webhook gets no event from before it was made."""
    wanting = sa.select(webhooks.c.id).where(
        webhooks.c.events.contains([event.event_type]), webhooks.c.id < work.id
    )
    for webhook_id in await work.db.values(wanting.with_for_update(read=True, key_share=True)):
        row = insert(deliveries).values(
            id=new_id(),
            webhook_id=webhook_id,
            event_id=work.id,
            event_type=event.event_type,
            body=cloud_event(event, work.id),
            created_at=work.now,
            **_queued(work.now),
        )
        await _start_tries(work, row.on_conflict_do_nothing())


async def queue_again(work: Work, *which: sa.ColumnElement[bool]) -> list[WebhookDelivery]:
    return await _start_tries(work, deliveries.update().where(*which).values(_queued(work.now)))


def _queued(now: datetime) -> dict[str, object]:
    return {"status": "pending", "queued_at": now, "next_try_at": now}


async def _start_tries(work: Work, change: sa.Insert | sa.Update) -> list[WebhookDelivery]:
    """Each webhook is a party of its own, so a receiver that hangs delays no other."""
    changed = await work.db.all(WebhookDelivery, change.returning(deliveries))
    for delivery in changed:
        if due_at := delivery.next_try_at:
            send = SendWebhook(delivery_id=delivery.id, due_at=due_at)
            work.start(send, at=due_at, party=f"webhook:{delivery.webhook_id}")
    return changed


@feature.works(SendWebhook, at_once=64)
async def send_webhook(task: SendWebhook, lease: Lease[Orchestrator]) -> None:
    due = (deliveries.c.id == task.delivery_id, deliveries.c.next_try_at == task.due_at)
    wanted = sa.select(deliveries, webhooks.c.url, webhooks.c.secret).join(webhooks).where(*due)
    if (delivery := await lease.reads.first(_Outgoing, wanted)) is None:
        return
    error = await _post(delivery, lease)
    async with lease.step(last=True) as work:
        next_try_at = _next_try(delivery, work) if error else None
        status = "pending" if next_try_at else "parked" if error else "delivered"
        tried = {"tries": delivery.tries + 1, "last_try_at": work.now, "last_error": error}
        record = deliveries.update().where(*due).values(tried)
        recorded = await _start_tries(work, record.values(status=status, next_try_at=next_try_at))
        if recorded and error and status == "parked":
            _tell_of_parking(work, delivery, error)


async def _post(delivery: _Outgoing, lease: Lease[Orchestrator]) -> Text | None:
    """Returns why it failed, if it did. The response's body is not read."""
    headers = signed_headers(delivery.secret, delivery.event_id, delivery.body, lease.now)
    try:
        async with (
            http_client(lease.state.settings.webhook_policy, headers) as client,
            client.stream("POST", delivery.url, content=delivery.body) as response,
        ):
            require_success(response)
    except OutboundError as error:
        return error.detail
    return None


def _next_try(delivery: _Outgoing, work: Work[Orchestrator]) -> datetime | None:
    """The delay is as long as the delivery has waited so far, so it doubles with each try."""
    waited = (work.now - delivery.queued_at).total_seconds()
    if waited >= work.state.settings.webhook_retry_hours * 3600:
        return None
    delay = min(max(waited, work.settings.retry_seconds), _LONGEST_DELAY_SECONDS)
    return work.now + timedelta(seconds=delay)


def _tell_of_parking(work: Work, delivery: _Outgoing, error: Text) -> None:
    notification = NewNotification(
        kind="webhook_parked",
        title=Text("A webhook's deliveries are being parked"),
        body=Text("{label}: {value}", label=parse_url(delivery.url).host, value=error),
        link=webhook_page(delivery.webhook_id),
        key=f"webhook:{delivery.webhook_id}:{work.now.date()}",
    )
    notify(work, notification, roles=["admin"])


@feature.repeats(every=DAILY)
async def forget_old_webhook_deliveries(lease: Lease) -> None:
    await delete_in_batches(lease, deliveries, deliveries.c.queued_at < history_cutoff(lease))
