"""Routes that save a file, or list its downloads from the gateway's own ledger."""

import asyncio
from io import BytesIO
from typing import IO
from uuid import UUID

from fastapi import Request
from pydantic import AliasChoices, AwareDatetime, Field

from counterfoil_contracts.artifact_store import (
    MAX_FILE_BYTES,
    AuthorizeAudit,
    Delivery,
    File,
    FileName,
    SaveUpload,
)
from counterfoil_contracts.endpoints import FILES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge
from counterfoil_contracts.values import Page
from counterfoil_runtime.unknown_fields import check_json, read_strictly
from download_gateway.http.caller import Caller, CurrentCaller, WantedPage
from download_gateway.http.routing import Body, api_router, limited, takes
from download_gateway.http.uploads import FORM_BYTES, is_multipart, multipart, uploaded

router = api_router(FILES)

# JSON may spell three bytes of Chinese in six, and one "<" in six too.
_MAX_JSON_BYTES = 3 * MAX_FILE_BYTES


class FileRequest(Body):
    file_name: FileName = Field(validation_alias=AliasChoices("fileName", "file_name"))
    artifact_id: UUID | None = Field(None, description="To add a revision to this artifact")
    reservation_id: UUID | None = None
    expires_at: AwareDatetime | None = Field(None, description="When its bytes are deleted")


class PageRequest(FileRequest):
    html: str


_AS_JSON = {"application/json": {"schema": PageRequest.model_json_schema()}}


@router.post("/artifacts", openapi_extra=takes(_MAX_JSON_BYTES, _AS_JSON | multipart(FileRequest)))
async def save_file(request: Request, caller: CurrentCaller) -> File:
    """Saves a page given as JSON, or any `file` in a form, which takes the same other fields.

    A page that would run or load anything is refused with 422, and `findings` say what and where.
    """
    SaveUpload.access.check(caller.actor)  # before the file is received
    if is_multipart(request):
        form = Request(request.scope, limited(request, MAX_FILE_BYTES + FORM_BYTES))
        async with uploaded(form, MAX_FILE_BYTES, FileRequest) as upload:
            name = (
                {} if {"fileName", "file_name"} & set(upload.fields) else {"fileName": upload.name}
            )
            return await save(caller, upload.file, read_strictly(FileRequest, name | upload.fields))
    page = await asyncio.to_thread(_read_page, await request.body())
    if len(content := page.html.encode()) > MAX_FILE_BYTES:
        raise TooLarge(
            Text(
                "The page has {size:number} bytes, and the limit is {limit:number}.",
                size=len(content),
                limit=MAX_FILE_BYTES,
            )
        )
    return await save(caller, BytesIO(content), page)


def _read_page(body: bytes) -> PageRequest:
    check_json(PageRequest, body, "body.")
    return PageRequest.model_validate_json(body)


async def save(caller: Caller, content: IO[bytes], wanted: FileRequest) -> File:
    async with caller.gateway.runtime.objects.staged(content) as blob:
        sent = {"blob": blob, "is_html": isinstance(wanted, PageRequest)}
        return await caller.ask(SaveUpload.model_validate(dict(wanted) | sent))


@router.get("/artifacts/{artifact_id}/deliveries")
async def list_deliveries(
    artifact_id: UUID, paging: WantedPage, caller: CurrentCaller, previews: bool = False
) -> Page[Delivery]:
    """Who downloaded which revision of your file or, with `previews`, who else previewed it."""
    await caller.ask(AuthorizeAudit(artifact_id=artifact_id))
    if previews:
        return await caller.gateway.deliveries.previews_of(artifact_id, caller.actor, paging)
    return await caller.gateway.deliveries.of(artifact_id, paging)
