from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import webhook_page
from counterfoil_contracts.orchestrator.webhooks import (
    DeleteWebhook,
    DeliveryStatus,
    GetWebhook,
    ListEventTypes,
    ListWebhookDeliveries,
    ListWebhooks,
    ResendDelivery,
    ResendParked,
    WebhookPlan,
)
from download_gateway.console.event_choices import event_choices
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes import webhooks

router = section_router("webhooks")


class _WebhookForm(FormModel):
    url: str = ""
    events: list[str] = []


@router.get("")
async def list_webhooks(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render(
        "system/webhooks.html",
        webhooks=await visitor.ask(ListWebhooks(paging=paging)),
        event_choices=event_choices((await visitor.ask(ListEventTypes())).items),
    )


@router.post("")
async def create_webhook(form: Posted[_WebhookForm], visitor: CurrentVisitor) -> Response:
    plan = WebhookPlan(url=form.url.strip(), events=tuple(form.events))
    webhook = await webhooks.create_webhook(plan, visitor)
    return visitor.render("system/webhook_secret.html", webhook=webhook)


@router.get("/{webhook_id}")
async def show_webhook(
    webhook_id: UUID,
    paging: WantedPage,
    visitor: CurrentVisitor,
    status: DeliveryStatus | None = None,
) -> Response:
    wanted = ListWebhookDeliveries(webhook_id=webhook_id, status=status, paging=paging)
    return visitor.render(
        "system/webhook.html",
        webhook=await visitor.ask(GetWebhook(webhook_id=webhook_id)),
        deliveries=await visitor.ask(wanted),
        status=status,
    )


@router.post("/{webhook_id}/delete")
async def delete_webhook(webhook_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(DeleteWebhook(webhook_id=webhook_id))
    return visitor.redirect(router.prefix, done="deleted")


@router.post("/{webhook_id}/resend")
async def resend(
    webhook_id: UUID, visitor: CurrentVisitor, delivery_id: Posted[UUID | None] = None
) -> Response:
    if delivery_id:
        await visitor.ask(ResendDelivery(webhook_id=webhook_id, delivery_id=delivery_id))
    else:
        await visitor.ask(ResendParked(webhook_id=webhook_id))
    return visitor.redirect(webhook_page(webhook_id), done="replayed")
