"""The headers and the response of a download, which records a complete delivery."""

import base64
import re
import unicodedata
from collections.abc import Awaitable, Callable
from typing import Literal
from urllib.parse import quote

from fastapi import Response
from starlette.types import Receive, Scope, Send

from counterfoil_contracts.artifact_store import Authorization
from download_gateway.cache import Copy
from download_gateway.http.sendfile import sendfile

Disposition = Literal["attachment", "inline"]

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


def _names(label: str) -> str:
    name = _NOT_FOR_A_NAME.sub("_", label)
    # NFD, not NFKD: a full-width dot must not become an extension that no check has seen.
    unaccented = "".join(
        c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c)
    )
    plain = re.sub(r"[^\w .()-]+", "_", unaccented, flags=re.ASCII)
    return f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


class Transfer(Response):
    """Calls `delivered` only if every byte of the file reached the socket.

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
        if await sendfile(scope, self._copy.file, self._span):
            await send({"type": "http.response.body"})
            if len(self._span) == self._copy.size:
                await self._delivered()
