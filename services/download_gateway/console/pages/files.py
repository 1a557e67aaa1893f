from datetime import date
from uuid import UUID

from fastapi import Response, UploadFile

from counterfoil_contracts.artifact_store import (
    MAX_FILE_BYTES,
    ListFiles,
    ListRevisions,
    ListShares,
    RevisionOf,
    RevokeShare,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Paging
from download_gateway.console.attachments import save_file
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted, map_errors, map_refusal
from download_gateway.console.image_previews import render_jpeg
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.caller import WantedPage
from download_gateway.http.routing import takes
from download_gateway.http.uploads import FORM_BYTES
from download_gateway.routes import downloads, shares
from download_gateway.routes.downloads import Link, RevisionLink, ShareLink

router = section_router("files")

_REVISION = "/{artifact_id}/revisions/{revision}"
_SHARE = "/shared/{share_id}"


@router.get("")
async def list_files(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    files = await visitor.ask(ListFiles(paging=paging))
    return visitor.render("files/mine.html", files=files, max_bytes=MAX_FILE_BYTES)


@router.get("/shared")
async def list_received(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    received = await shares.list_shares(paging, visitor, received=True)
    return visitor.render("files/received.html", shares=received)


@router.post("", openapi_extra=takes(MAX_FILE_BYTES + FORM_BYTES))
async def upload(
    file: UploadFile, visitor: CurrentVisitor, artifact_id: Posted[UUID | None] = None
) -> Response:
    return visitor.redirect(_page_of(await save_file(visitor, file, artifact_id)), done="committed")


@router.get(_REVISION)
async def show_revision(link: RevisionLink, visitor: CurrentVisitor) -> Response:
    artifact_id, deliveries = link.artifact_id, visitor.gateway.deliveries
    revisions = await visitor.if_allowed(ListRevisions(artifact_id=artifact_id))
    return await _show(
        link,
        visitor,
        content=f"/api/v1/artifacts/{artifact_id}/revisions/{link.revision}",
        revisions=revisions,
        shares=await visitor.ask(ListShares(artifact_id=artifact_id, paging=Paging(limit=200))),
        deliveries=revisions and await deliveries.of(artifact_id, Paging()),
        previews=revisions and await deliveries.previews_of(artifact_id, visitor.actor, Paging()),
        max_bytes=MAX_FILE_BYTES,
    )


@router.get(_SHARE)
async def show_shared(link: ShareLink, visitor: CurrentVisitor) -> Response:
    content = f"/api/v1/shares/{link.share_id}"
    return await _show(link, visitor, content=content, revisions=None, shares=None, deliveries=None)


async def _show(link: Link, visitor: Visitor, **values: object) -> Response:
    allowed = await downloads.authorize(link, visitor)
    receipt = await visitor.gateway.deliveries.added_to(allowed.receipt, visitor.actor)
    media_type = allowed.media_type.partition(";")[0]
    return visitor.render("files/file.html", receipt=receipt, media_type=media_type, **values)


@router.get(f"{_REVISION}/picture")
async def preview_revision(link: RevisionLink, visitor: CurrentVisitor) -> Response:
    return await _preview(link, visitor)


@router.get(f"{_SHARE}/picture")
async def preview_shared(link: ShareLink, visitor: CurrentVisitor) -> Response:
    return await _preview(link, visitor)


async def _preview(link: Link, visitor: Visitor) -> Response:
    allowed = await downloads.authorize(link, visitor)
    copy = await visitor.gateway.cache.open(allowed.blob)
    jpeg = await render_jpeg(await copy.read(), allowed.media_type)
    await visitor.gateway.deliveries.record(allowed.receipt, visitor.actor, "previewed")
    return Response(jpeg, headers={"Cache-Control": "no-store"}, media_type="image/jpeg")


@router.post(f"{_REVISION}/shares")
async def share(
    link: RevisionLink,
    name: Posted[str],
    visitor: CurrentVisitor,
    until: Posted[date | None] = None,
) -> Response:
    map_errors(visitor.request, {"account_name": "name", "expires_at": "until"})
    map_refusal(visitor.request, NotFound, "name")
    expires_at = visitor.end_of(until) if until else None
    wanted = shares.ShareRequest(**dict(link), account_name=name, expires_at=expires_at)
    await shares.create_share(wanted, visitor)
    return visitor.redirect(_page_of(link), done="shared")


@router.post(f"{_REVISION}/shares/{{share_id}}/revoke")
async def revoke(link: RevisionLink, share_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(RevokeShare(share_id=share_id))
    return visitor.redirect(_page_of(link), done="unshared")


def _page_of(file: RevisionOf) -> str:
    return url("files", file.artifact_id, "revisions", file.revision)
