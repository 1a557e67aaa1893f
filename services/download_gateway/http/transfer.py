"""The headers and the response of a download, which records a complete delivery."""

import asyncio
import base64
import os
import re
import unicodedata
from collections.abc import Awaitable, Callable
from typing import Literal
from urllib.parse import quote

from fastapi import Response
from starlette.types import Message, Receive, Scope, Send

from counterfoil_contracts.artifact_store import Authorization
from download_gateway.cache import Copy

Disposition = Literal["attachment", "inline"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_CHUNK_BYTES = 512 * 1024
_SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
# Path separators, control characters, and the marks that make text read backwards.
_NOT_FOR_A_NAME = re.compile(r"[/\\\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def headers_for(allowed: Authorization, disposition: Disposition) -> dict[str, str]:
    sha256 = allowed.blob.sha256
    return {
        "Content-Type": allowed.media_type,
        "Content-Disposition": f"{disposition}; {_names(allowed.download_name)}",
        "ETag": f'"{sha256}"',
        "Repr-Digest": f"sha-256=:{base64.b64encode(bytes.fromhex(sha256)).decode()}:",
        "Accept-Ranges": "bytes",
        "Cache-Control": "private, no-cache",
        "Content-Security-Policy": _SANDBOX,
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
        "Referrer-Policy": "no-referrer",
    }


def attachment(content: bytes, name: str) -> Response:
    """A file that was made for this request, and is not stored."""
    headers = {
        "Content-Disposition": f"attachment; {_names(name)}",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[name.rpartition(".")[2]])


def _names(label: str) -> str:
    name = _NOT_FOR_A_NAME.sub("_", label)
    # NFD, not NFKD: a full-width dot must not become an extension that no check has seen.
    unaccented = "".join(
        c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c)
    )
    plain = re.sub(r"[^\w .()-]+", "_", unaccented, flags=re.ASCII)
    return f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


class Transfer(Response):
    """Calls `delivered` only if the client was still connected for the file's last byte.

    A background task would not do: it runs after an abort too.
    """

    def __init__(
        self,
        copy: Copy,
        part: range | None,
        headers: dict[str, str],
        delivered: Callable[[], Awaitable[None]],
    ) -> None:
        self._copy = copy
        self._span = part or range(copy.size)
        self._delivered = delivered
        extent = {"Content-Length": str(len(self._span))}
        if part:
            extent["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{copy.size}"
        super().__init__(status_code=206 if part else 200, headers=headers | extent)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        head = {"status": self.status_code, "headers": self.raw_headers}
        await send({"type": "http.response.start", **head})
        # A client may hang up as soon as it has every byte, so the last one follows the check.
        most, last = self._span[:-1], self._span[-1:]
        disconnect = asyncio.create_task(_disconnect(receive))
        try:
            for start in [*range(0, len(most), _CHUNK_BYTES), len(most)]:
                # The final, empty chunk only waits for the server's buffer to drain.
                await send(self._body(most[start : start + _CHUNK_BYTES], more=True))
                await asyncio.sleep(0)  # lets `disconnect` finish
                if disconnect.done():
                    return
        finally:
            disconnect.cancel()
        await send(self._body(last, more=False))
        if len(self._span) == self._copy.size:
            await self._delivered()

    def _body(self, span: range, *, more: bool) -> Message:
        chunk = os.pread(self._copy.file.fileno(), len(span), span.start)
        return {"type": "http.response.body", "body": chunk, "more_body": more}


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
