"""What waits for the visitor, and the hotels' latest days."""

import asyncio

from fastapi import Response

from counterfoil_contracts.arr_ingest.days import Day, GetDay
from counterfoil_contracts.arr_ingest.properties import ListProperties
from counterfoil_contracts.orchestrator.calls import ListConfirmations
from counterfoil_contracts.orchestrator.expenses import ClaimFilter, ListClaims
from counterfoil_contracts.orchestrator.inbox import ListNotifications
from counterfoil_contracts.values import Paging
from download_gateway.auth import passwords
from download_gateway.console.routing import section_router
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visitor import CurrentVisitor, Visitor

router = section_router("overview")

_FIRST_FIVE = Paging(limit=5)


@router.get("")
async def show_overview(visitor: CurrentVisitor) -> Response:
    submitted = ClaimFilter(everyone=True, status="submitted")
    confirmations, notifications, claims, queue, days = await asyncio.gather(
        visitor.optional(visitor.ask(ListConfirmations())),
        visitor.optional(visitor.ask(ListNotifications(paging=_FIRST_FIVE))),
        visitor.optional(visitor.ask(ListClaims(paging=_FIRST_FIVE))),
        visitor.optional(visitor.if_allowed(ListClaims(filter=submitted, paging=_FIRST_FIVE))),
        visitor.optional(_latest_days(visitor)),
    )
    return visitor.render(
        "overview.html",
        confirmations=confirmations,
        notifications=notifications,
        claims=claims,
        queue=queue,
        days=days,
        has_password=await passwords.is_set(visitor.gateway.runtime.ledger, visitor.actor.id),
    )


async def _latest_days(visitor: Visitor) -> list[Day] | None:
    if not SECTIONS["days"].admits(visitor.actor):
        return None
    known = await visitor.ask(ListProperties(paging=_FIRST_FIVE))
    latest = (
        GetDay(property=each.property, business_date=each.last_day)
        for each in known.items
        if each.last_day
    )
    return await asyncio.gather(*map(visitor.ask, latest))
