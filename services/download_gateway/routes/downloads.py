"""A revision's bytes and receipt, by its own link or by a share's."""

from functools import partial
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Request, Response

from counterfoil_contracts.artifact_store import (
    Authorization,
    AuthorizeRead,
    DeliveryOutcome,
    Receipt,
    RevisionOf,
    ThroughShare,
)
from counterfoil_contracts.endpoints import FILES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged, NotFound
from counterfoil_contracts.values import Ordinal
from download_gateway import parties
from download_gateway.http import ranges
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import NAVIGABLE, api_router
from download_gateway.http.transfer import Disposition, Transfer, headers_for

router = api_router(FILES)

_REVISION = "/artifacts/{artifact_id}/revisions/{revision}"
_SHARE = "/shares/{share_id}"


async def _revision(artifact_id: UUID, revision: Ordinal) -> RevisionOf:
    return RevisionOf(artifact_id=artifact_id, revision=revision)


async def _share(share_id: UUID) -> ThroughShare:
    return ThroughShare(share_id=share_id)


Link = RevisionOf | ThroughShare
RevisionLink = Annotated[RevisionOf, Depends(_revision)]
ShareLink = Annotated[ThroughShare, Depends(_share)]


@router.head(f"{_REVISION}/content", include_in_schema=False, openapi_extra=NAVIGABLE)
@router.get(f"{_REVISION}/content", response_class=Response, openapi_extra=NAVIGABLE)
async def download(link: RevisionLink, request: Request, caller: CurrentCaller) -> Response:
    """The bytes, to be saved. HEAD, Range and conditional requests work here too."""
    return await send(link, request, caller, "attachment")


@router.head(f"{_REVISION}/preview", include_in_schema=False, openapi_extra=NAVIGABLE)
@router.get(f"{_REVISION}/preview", response_class=Response, openapi_extra=NAVIGABLE)
async def preview(link: RevisionLink, request: Request, caller: CurrentCaller) -> Response:
    """The same bytes, to be shown by the browser in a sandbox."""
    return await send(link, request, caller, "inline")


@router.get(f"{_REVISION}/receipt")
async def get_receipt(link: RevisionLink, caller: CurrentCaller) -> Receipt:
    return await receipt_of(link, caller)


@router.head(f"{_SHARE}/content", include_in_schema=False, openapi_extra=NAVIGABLE)
@router.get(f"{_SHARE}/content", response_class=Response, openapi_extra=NAVIGABLE)
async def download_shared(link: ShareLink, request: Request, caller: CurrentCaller) -> Response:
    return await send(link, request, caller, "attachment")


@router.head(f"{_SHARE}/preview", include_in_schema=False, openapi_extra=NAVIGABLE)
@router.get(f"{_SHARE}/preview", response_class=Response, openapi_extra=NAVIGABLE)
async def preview_shared(link: ShareLink, request: Request, caller: CurrentCaller) -> Response:
    return await send(link, request, caller, "inline")


@router.get(f"{_SHARE}/receipt")
async def get_shared_receipt(link: ShareLink, caller: CurrentCaller) -> Receipt:
    return await receipt_of(link, caller)


async def authorize(link: Link, caller: Caller) -> Authorization:
    allowed = await caller.ask(AuthorizeRead(link=link))
    ledger = caller.gateway.runtime.ledger
    if allowed.shared_by and await parties.disabled(ledger, [allowed.shared_by]):
        raise NotFound(Text("This share has ended. Ask for a new one."))
    return allowed


async def receipt_of(link: Link, caller: Caller) -> Receipt:
    receipt = (await authorize(link, caller)).receipt
    return await caller.gateway.deliveries.added_to(receipt, caller.actor)


async def send(link: Link, request: Request, caller: Caller, disposition: Disposition) -> Response:
    allowed = await authorize(link, caller)
    headers = headers_for(allowed, disposition)
    if ranges.unchanged(request.headers, headers["ETag"]):
        return Response(status_code=304, headers=headers)
    record = partial(caller.gateway.deliveries.record, allowed.receipt, caller.actor)
    try:
        copy = await caller.gateway.cache.open(allowed.blob)
    except BytesDamaged:
        await authorize(link, caller)  # bytes that were erased just now are not damaged
        await record("damaged")
        raise
    if request.method == "HEAD":
        return Response(headers=headers | {"Content-Length": str(copy.size)})
    part = ranges.part(request.headers, headers["ETag"], copy.size)
    outcome: DeliveryOutcome = "delivered" if disposition == "attachment" else "previewed"
    return Transfer(copy, part, headers, partial(record, outcome))
