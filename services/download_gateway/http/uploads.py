"""A file in a request: the whole body, or the multipart field `file`."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request
from starlette.datastructures import UploadFile

from counterfoil_contracts.refusals import InvalidRequest, TooLarge

FORM_BYTES = 64 * 1024
"""What a route allows beyond its largest file, for the rest of a multipart form."""

BINARY = {"schema": {"type": "string", "format": "binary"}}
MULTIPART = {
    "multipart/form-data": {
        "schema": {"type": "object", "required": ["file"], "properties": {"file": BINARY["schema"]}}
    }
}


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str | None
    fields: dict[str, str]


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


@asynccontextmanager
async def uploaded(request: Request, max_bytes: int) -> AsyncIterator[Upload]:
    """Spools the file to disk, so that a large one costs no memory."""
    if is_multipart(request):
        async with request.form(max_files=1, max_fields=20) as form:
            if not isinstance(part := form.get("file"), UploadFile):
                raise InvalidRequest("The form needs a file in the field `file`.")
            fields = {name: text for name, text in form.items() if isinstance(text, str) and text}
            yield Upload(within(part.file, max_bytes), part.filename or None, fields)
    else:
        with SpooledTemporaryFile(1024 * 1024) as spool:
            async for chunk in request.stream():
                spool.write(chunk)
            yield Upload(within(spool, max_bytes), None, {})


def within(file: IO[bytes], max_bytes: int) -> IO[bytes]:
    if (size := file.seek(0, os.SEEK_END)) > max_bytes:
        raise TooLarge(f"The file has {size:,} bytes, and the limit is {max_bytes:,}.")
    file.seek(0)
    return file
