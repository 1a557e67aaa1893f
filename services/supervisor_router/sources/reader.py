"""Reads sources from files, the web and S3.

No error quotes a source's content, since a wrong URL may lead to something private.
"""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged, Unavailable
from counterfoil_contracts.supervisor_router.lobs import SourceNotAllowed, SourceUnreadable
from counterfoil_contracts.supervisor_router.sops import MAX_SOP_BYTES
from counterfoil_runtime.a2a_cards import CardProtected, read_card
from counterfoil_runtime.http_client import (
    HostNotAllowed,
    OutboundError,
    http_client,
    parse_url,
    status_error,
)
from counterfoil_runtime.objects import Bucket, s3_client
from supervisor_router.settings import RouterSettings

if TYPE_CHECKING:
    from a2a.types import AgentCard

_MAX_CARD_BYTES = 256 * 1024


def scheme_of(url: str) -> str:
    found = re.match(r"([A-Za-z][\w+.-]*)://", url)
    return found[1].lower() if found else "file"


def path_of(url: str, folder: Path) -> Path:
    return folder / (unquote(url[len("file://") :]) if url.lower().startswith("file://") else url)


def redacted(url: str) -> str:
    """The URL without the parts that may be secret: its query, user name and password."""
    return url if scheme_of(url) == "file" else re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


class SourceReader:
    def __init__(self, settings: RouterSettings, own_bucket: Bucket) -> None:
        self._settings = settings
        self._own_bucket = own_bucket

    async def sop(self, url: str, *, configured: bool) -> bytes:
        """`configured` says that the URL comes from the configuration file, and not the API."""
        match scheme_of(url):
            case "file":
                folder = None if configured else self._settings.router_sop_folder
                return await asyncio.to_thread(self.file, url, MAX_SOP_BYTES, folder)
            case "http" | "https":
                return await self._download(url)
            case "s3" | "oss":
                return await self._object(url, configured)
        raise SourceNotAllowed(Text("A source is a path, or file://, http(s)://, s3:// or oss://."))

    async def agent_card(self, url: str) -> "AgentCard | None":
        """None if it needs credentials, which only the orchestrator has."""
        # The same way as the orchestrator's messages go, so that both reach the same agents.
        policy = replace(self._settings.source_policy(_MAX_CARD_BYTES), use_proxy=True)
        with _web_source(url), suppress(CardProtected):
            return await read_card(url, policy)
        return None

    def file(self, url: str, limit: int, within: Path | None = None) -> bytes:
        home = self._settings.home
        try:
            path = path_of(url, home).resolve()
            if within and not path.is_relative_to((home / within).resolve()):
                raise SourceNotAllowed(
                    Text(
                        "Through the API, a file must lie in COUNTERFOIL_ROUTER_SOP_FOLDER. "
                        "Move it there, or name it in the configuration file."
                    )
                )
            if not path.is_file():
                raise SourceUnreadable(Text("There is no file {url}.", url=url))
            with path.open("rb") as file:
                return _within_limit(file.read(limit + 1), limit, url)
        except (OSError, ValueError, RuntimeError):
            raise _unreadable(url, Text("Check the path and its permissions.")) from None

    async def _download(self, url: str) -> bytes:
        with _web_source(url):
            async with http_client(self._settings.source_policy(MAX_SOP_BYTES)) as http:
                response = await http.get(url)
            if response.status_code != 200:  # with 204 or 206, the SOP would be incomplete
                raise status_error(response.status_code)
            return response.content

    async def _object(self, url: str, configured: bool) -> bytes:
        name, _, key = url.partition("://")[2].partition("/")
        store, region = self._settings.router_s3_url, self._settings.router_s3_region
        if store:
            bucket = Bucket(s3_client(store.get_secret_value(), region), name)
        elif configured and name == self._own_bucket.name:
            bucket = self._own_bucket
        else:
            raise SourceNotAllowed(
                Text("Set COUNTERFOIL_ROUTER_S3_URL to read s3:// and oss:// sources.")
            )
        try:
            await bucket.fetch(key, body := BytesIO(), limit=MAX_SOP_BYTES)
        except BytesDamaged:
            raise SourceUnreadable(Text("There is no object {url}.", url=url)) from None
        except Unavailable as error:
            raise _unreadable(url, error.detail) from None
        except ValueError:
            raise _unreadable(url, Text("The bucket's or the object's name is invalid.")) from None
        return _within_limit(body.getvalue(), MAX_SOP_BYTES, url)


@contextmanager
def _web_source(url: str) -> Iterator[None]:
    """Refuses a URL with credentials, and turns the HTTP client's errors into refusals."""
    try:
        if parse_url(url).userinfo:
            raise SourceNotAllowed(
                Text("A URL is stored, so it may hold no user name or password.")
            )
        yield
    except HostNotAllowed as error:
        raise SourceNotAllowed(error.detail) from None
    except OutboundError as error:
        raise _unreadable(url, error.detail) from None


def _within_limit(content: bytes, limit: int, url: str) -> bytes:
    if len(content) > limit:
        raise SourceUnreadable(
            Text(
                "{url} has more than {limit:number} bytes. Shorten it.",
                url=redacted(url),
                limit=limit,
            )
        )
    return content


def _unreadable(url: str, cause: Text) -> SourceUnreadable:
    return SourceUnreadable(
        Text("{url} could not be read. {cause}", url=redacted(url), cause=cause)
    )
