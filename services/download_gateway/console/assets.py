"""Style sheets, scripts and icons. Each URL holds a hash, so browsers may cache them forever."""

import hashlib
import mimetypes
from pathlib import Path

from fastapi import APIRouter, Response

import counterfoil_flash
from counterfoil_contracts.console import HOME
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound

router = APIRouter(prefix=f"{HOME}/static", include_in_schema=False)

_FILES = {file.name: file.read_bytes() for file in (Path(__file__).parent / "static").iterdir()}
_FILES["flash.css"] = counterfoil_flash.STYLE.encode()
_VERSION = hashlib.sha256(repr(sorted(_FILES.items())).encode()).hexdigest()[:12]


def url_of(name: str) -> str:
    return f"{router.prefix}/{name}?v={_VERSION}"


@router.get("/{name}")
async def get_asset(name: str, v: str = "") -> Response:
    if name not in _FILES:
        raise NotFound(Text("There is no such file."))
    # A page that was opened before an upgrade may still ask for the older version.
    caching = "public, max-age=31536000, immutable" if v == _VERSION else "no-store"
    return Response(_FILES[name], 200, {"Cache-Control": caching}, mimetypes.guess_type(name)[0])
