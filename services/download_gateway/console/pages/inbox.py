from uuid import UUID

from fastapi import Response

from counterfoil_contracts.orchestrator.calls import ListConfirmations
from counterfoil_contracts.orchestrator.inbox import ListNotifications, MarkRead
from counterfoil_contracts.values import Paging
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("inbox")


@router.get("")
async def show_inbox(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    page = await visitor.ask(ListNotifications(paging=paging))
    waiting = await visitor.ask(ListConfirmations())
    return visitor.render("assistant/inbox.html", notifications=page, confirmations=waiting)


@router.get("/unread")
async def count_unread(visitor: CurrentVisitor) -> Response:
    page = await visitor.optional(
        visitor.ask(ListNotifications(unread=True, paging=Paging(limit=9)))
    )
    return visitor.render("assistant/unread.html", unread=page)


@router.post("/read")
async def mark_read(
    visitor: CurrentVisitor, notification_id: Posted[UUID | None] = None
) -> Response:
    await visitor.ask(MarkRead(notification_id=notification_id))
    return visitor.redirect(router.prefix)
