"""Style sheets, scripts and icons. Each address holds a hash, so browsers keep them for good."""

import hashlib
import mimetypes
from pathlib import Path

from fastapi import APIRouter, Response

from counterfoil_contracts.console import HOME
from counterfoil_contracts.refusals import NotFound

router = APIRouter(prefix=f"{HOME}/static", include_in_schema=False)

_FILES = {file.name: file.read_bytes() for file in (Path(__file__).parent / "static").iterdir()}
_VERSION = hashlib.sha256(repr(sorted(_FILES.items())).encode()).hexdigest()[:12]


def url_of(name: str) -> str:
    return f"{router.prefix}/{name}?v={_VERSION}"


@router.get("/{name}")
async def get_asset(name: str, v: str = "") -> Response:
    if name not in _FILES:
        raise NotFound("There is no such file.")
    # During an upgrade, a page from one release may ask a replica of another.
    kept = "public, max-age=31536000, immutable" if v == _VERSION else "no-store"
    return Response(_FILES[name], 200, {"Cache-Control": kept}, mimetypes.guess_type(name)[0])
