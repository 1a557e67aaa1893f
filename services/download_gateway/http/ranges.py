"""Which bytes a request asks for, by its conditions and its Range (RFC 9110)."""

import re
from collections.abc import Mapping

from starlette.exceptions import HTTPException

from counterfoil_contracts.i18n import Text

_ONE_RANGE = re.compile(r"bytes=\s*(\d{0,30})-(\d{0,30})", re.IGNORECASE | re.ASCII)


def unchanged(headers: Mapping[str, str], etag: str) -> bool:
    """Whether the client has this file already. Raises 412 if it insists on another."""
    if "if-match" in headers and not {"*", etag} & _tags(headers["if-match"]):
        raise HTTPException(412, Text("If-Match names other bytes than this revision's"))
    return bool({"*", etag, f"W/{etag}"} & _tags(headers.get("if-none-match", "")))


def part(headers: Mapping[str, str], etag: str, size: int) -> range | None:
    """None for the whole file, which is also the answer to several ranges or a malformed one."""
    asked = _ONE_RANGE.fullmatch(headers.get("range", ""))
    if not asked or not any(asked.groups()) or headers.get("if-range", etag) != etag:
        return None
    first, last = asked.groups()
    if first and last and int(last) < int(first):
        return None
    if first:
        wanted = range(size)[int(first) : int(last) + 1 if last else None]
    else:
        wanted = range(max(size - int(last), 0), size)
    if not wanted:
        detail = Text("The range lies outside the file's {size:number} bytes", size=size)
        raise HTTPException(416, detail, {"Content-Range": f"bytes */{size}"})
    return wanted


def _tags(header: str) -> set[str]:
    return {tag.strip() for tag in header.split(",")}
