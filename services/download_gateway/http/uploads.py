"""A file in a request: the whole body, or the multipart field `file`."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from fastapi import Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest, TooLarge
from counterfoil_runtime.unknown_fields import check_names, names_of

FORM_BYTES = 64 * 1024
"""What a route allows beyond its largest file, for the rest of a multipart form."""

BINARY = {"schema": {"type": "string", "format": "binary"}}


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str | None
    fields: dict[str, str]


def multipart(fields: type[BaseModel] = Model) -> dict[str, Any]:
    """Describes a form with a file and, all optional, the fields of a model."""
    properties = {"file": BINARY["schema"]} | fields.model_json_schema()["properties"]
    schema = {"type": "object", "required": ["file"], "properties": properties}
    return {"multipart/form-data": {"schema": schema}}


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


@asynccontextmanager
async def uploaded(
    request: Request, max_bytes: int, fields: type[BaseModel] = Model
) -> AsyncIterator[Upload]:
    """Spools the file to disk, so that a large one costs no memory.

    Each of `fields` may be in the form or in the query, but not in both.
    """
    if is_multipart(request):
        async with uploaded_files(request, max_bytes, fields, max_files=1) as [upload]:
            yield upload
    else:
        with SpooledTemporaryFile(1024 * 1024) as spool:
            async for chunk in request.stream():
                spool.write(chunk)
            yield Upload(within(spool, max_bytes), None, {})


@asynccontextmanager
async def uploaded_files(
    request: Request, max_bytes: int, fields: type[BaseModel], max_files: int
) -> AsyncIterator[list[Upload]]:
    """The files of a form, each with the form's other fields."""
    async with request.form(max_files=max_files, max_fields=20) as form:
        names = [name for name, _ in form.multi_items()]
        in_query = [name for name in request.query_params if form.get(name)]
        repeatable = ["file"] if max_files > 1 else []
        check_names(names + in_query, ["file", *names_of(fields)], repeatable, prefix="body.")
        if not (parts := [part for part in form.getlist("file") if isinstance(part, UploadFile)]):
            raise InvalidRequest(Text("The form needs a file in the field `file`."))
        given = {name: text for name, text in form.items() if isinstance(text, str) and text}
        yield [Upload(within(p.file, max_bytes), p.filename or None, given) for p in parts]


def within(file: IO[bytes], max_bytes: int) -> IO[bytes]:
    if (size := file.seek(0, os.SEEK_END)) > max_bytes:
        raise TooLarge(
            Text(
                "The file has {size:number} bytes, and the limit is {limit:number}.",
                size=size,
                limit=max_bytes,
            )
        )
    file.seek(0)
    return file
