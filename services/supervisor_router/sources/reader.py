"""Reads a source's bytes. No error quotes them, since the source may be no SOP at all."""

import asyncio
import re
import ssl
from contextlib import aclosing, suppress
from functools import cached_property
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import httpx

from counterfoil_contracts.refusals import BytesDamaged, Unavailable
from counterfoil_contracts.supervisor_router.lobs import SourceNotAllowed, SourceUnreadable
from counterfoil_contracts.supervisor_router.sops import MAX_SOP_BYTES
from counterfoil_runtime.objects import Bucket, s3_client
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reach import addresses_of

_SECONDS = 5


def scheme_of(url: str) -> str:
    found = re.match(r"([A-Za-z][\w+.-]*)://", url)
    return found[1].lower() if found else "file"


def path_of(url: str, folder: Path) -> Path:
    return folder / (unquote(url[len("file://") :]) if url.lower().startswith("file://") else url)


def shown(url: str) -> str:
    """Without what may be a secret: a query, or a name and password."""
    return url if scheme_of(url) == "file" else re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


class Reader:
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
                return await self.web(url, MAX_SOP_BYTES)
            case "s3" | "oss":
                return await self._object(url, configured)
        raise SourceNotAllowed("A source is a path, or file://, http(s)://, s3:// or oss://.")

    def file(self, url: str, limit: int, within: Path | None = None) -> bytes:
        home = self._settings.home
        try:
            path = path_of(url, home).resolve()
            if within and not path.is_relative_to((home / within).resolve()):
                raise SourceNotAllowed(
                    "Through the API, a file must lie in COUNTERFOIL_ROUTER_SOP_FOLDER. "
                    "Move it there, or name it in the configuration file."
                )
            if not path.is_file():
                raise SourceUnreadable(f"There is no file {url}.")
            with path.open("rb") as file:
                return _within(file.read(limit + 1), limit, url)
        except (OSError, ValueError, RuntimeError) as error:
            raise _unreadable(url, error) from None

    async def web(self, url: str, limit: int) -> bytes:
        try:
            target = httpx.URL(url)
            if target.userinfo:
                raise SourceNotAllowed("A URL is stored, so it may hold no user name or password.")
            async with asyncio.timeout(_SECONDS):
                *first, last = await addresses_of(target.host, self._settings.router_allowed_hosts)
                for address in first:
                    with suppress(httpx.ConnectError):
                        return await self._get(target, address, limit)
                return await self._get(target, last, limit)
        except (OSError, ValueError, OverflowError, httpx.HTTPError, httpx.InvalidURL) as error:
            raise _unreadable(url, error) from None

    async def _get(self, url: httpx.URL, address: str, limit: int) -> bytes:
        """Redirects are not followed, and nothing is unpacked."""
        request = httpx.Request(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode(), "Accept-Encoding": "identity"},
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        async with (
            httpx.AsyncClient(verify=self._tls, trust_env=False) as client,
            aclosing(await client.send(request, stream=True)) as response,
        ):
            if response.status_code != 200:
                raise SourceUnreadable(f"{shown(str(url))} answered {response.status_code}.")
            body = b""
            async for chunk in response.aiter_raw():
                body = _within(body + chunk, limit, str(url))
            return body

    async def _object(self, url: str, configured: bool) -> bytes:
        name, _, key = url.partition("://")[2].partition("/")
        store, region = self._settings.router_s3_url, self._settings.router_s3_region
        if store:
            bucket = Bucket(s3_client(store.get_secret_value(), region), name)
        elif configured and name == self._own_bucket.name:
            bucket = self._own_bucket
        else:
            raise SourceNotAllowed(
                "Set COUNTERFOIL_ROUTER_S3_URL to read s3:// and oss:// sources."
            )
        try:
            await bucket.fetch(key, body := BytesIO(), limit=MAX_SOP_BYTES)
        except BytesDamaged:
            raise SourceUnreadable(f"There is no object {url}.") from None
        except (Unavailable, ValueError) as error:
            raise SourceUnreadable(f"{url} could not be read. {error}") from None
        return _within(body.getvalue(), MAX_SOP_BYTES, url)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _within(content: bytes, limit: int, url: str) -> bytes:
    if len(content) > limit:
        raise SourceUnreadable(f"{shown(url)} has more than {limit:,} bytes. Shorten it.")
    return content


def _unreadable(url: str, error: Exception) -> SourceUnreadable:
    return SourceUnreadable(f"{shown(url)} could not be read ({type(error).__name__}).")
