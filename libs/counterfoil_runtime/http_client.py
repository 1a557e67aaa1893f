"""The client for all outbound HTTP. Each use describes its limits in an `HttpPolicy`.

The transport enforces the policy, so it also holds for every request that an SDK makes with the
client. No error quotes a response or a URL's path, since either may hold a secret.
"""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx2

from counterfoil_contracts.i18n import Text

# Clouds hand out credentials at link-local addresses, and Alibaba and AWS at these two as well.
_METADATA_ADDRESSES = {ip_address("100.100.100.200"), ip_address("fd00:ec2::254")}
_SECONDS_BEFORE_NEXT_ADDRESS = 2


class OutboundError(httpx2.TransportError):
    """A failed request. It extends the library's error so that SDKs clean up as they usually do."""

    def __init__(self, detail: Text) -> None:
        super().__init__(detail)
        self.detail = detail


class HostNotAllowed(OutboundError):
    """The policy forbids the URL. Nothing was sent."""


class ConnectionFailed(OutboundError):
    """The URL is malformed, or no connection could be made. Nothing was sent."""


class DeadlineExceeded(OutboundError):
    """The response was not complete in time. The server may have acted on the request."""

    def __init__(self, seconds: float) -> None:
        limit = f"{seconds:g}"
        super().__init__(Text("The server did not answer in {seconds} s.", seconds=limit))


class BadResponse(OutboundError):
    """The response is an error, too large or unreadable. The server may have acted."""


@dataclass(frozen=True, kw_only=True)
class HttpPolicy:
    seconds: float | None
    """From the name's look-up to the response's last byte. None if the caller keeps a deadline."""
    max_bytes: int
    """Of a response's body, after decompression."""
    hosts: Sequence[str] | None = None
    """Names with `*` as a wildcard, addresses and networks. None allows any host.

    A URL's host is compared as it is written: `localhost` is not in `127.0.0.0/8`.
    """
    hosts_setting: str = ""
    """The setting that holds `hosts`, which a refusal names."""
    allow_special_addresses: bool = False
    """Link-local, multicast and cloud metadata addresses. Only for URLs that an operator vets."""
    follow_redirects: bool = False
    use_proxy: bool = False
    """Whether HTTPS_PROXY and its like apply. A proxy looks up names itself, unchecked."""
    verify_certificate: bool = True

    def check(self, url: str | httpx2.URL) -> None:
        """Raises `OutboundError` for a malformed or forbidden URL. It looks up no name."""
        host = parse_url(url).host
        if self.hosts is not None and not _is_listed(host, self.hosts):
            raise HostNotAllowed(
                Text(
                    "The host {host} is not allowed. An operator can add it to {setting}.",
                    host=host[:100],
                    setting=self.hosts_setting,
                )
            )
        with suppress(ValueError):  # the host is a name
            self.check_address(host)

    def check_address(self, address: str) -> None:
        if not self.allow_special_addresses and _is_special(address):
            raise HostNotAllowed(
                Text("The host has a link-local or special address. Name an ordinary host.")
            )


def http_client(policy: HttpPolicy, headers: Mapping[str, str] | None = None) -> httpx2.AsyncClient:
    """Its requests raise `OutboundError`. It is cheap to make, and keeps cookies while it lives."""
    client = httpx2.AsyncClient(
        transport=_PolicyTransport(policy),
        headers={"Accept-Encoding": "identity"},
        follow_redirects=policy.follow_redirects,
        timeout=None,
        trust_env=False,
    )
    client.headers.update(headers or {})
    return client


def parse_url(url: str | httpx2.URL) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 2**16:
            return parsed
    raise ConnectionFailed(Text("The URL is not a valid http:// or https:// URL."))


def require_success(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        raise status_error(response.status_code)
    return response


def status_error(status: int) -> BadResponse:
    if httpx2.codes.is_redirect(status):
        return BadResponse(
            Text("The server redirects (HTTP {status}), which is not followed.", status=status)
        )
    return BadResponse(Text("The server answered with HTTP {status}.", status=status))


class _PolicyTransport(httpx2.AsyncBaseTransport):
    def __init__(self, policy: HttpPolicy) -> None:
        self._policy = policy
        # Two names may share an address, but never a connection: it has one name's certificate.
        self._pools: dict[tuple[str, bytes], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._policy.check(request.url)
        limits = _ResponseLimits(self._policy)
        async with limits.deadline():
            response = await self._send(request)
        # The body is decompressed here, where its size can be counted.
        headers = response.headers.copy()
        if headers.pop("Content-Encoding", None):
            headers.pop("Content-Length", None)
        return httpx2.Response(
            response.status_code,
            headers=headers,
            stream=_LimitedBody(response, limits),
            extensions=response.extensions,
        )

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        proxy = _proxy_for(request.url) if self._policy.use_proxy else None
        if (origin := (request.url.scheme, request.url.netloc)) not in self._pools:
            self._pools[origin] = httpx2.AsyncHTTPTransport(
                verify=_tls_context(self._policy.verify_certificate),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
                proxy=proxy,
            )
        send = self._pools[origin].handle_async_request
        if proxy or self._policy.allow_special_addresses:
            return await send(request)

        addresses = await _resolve(request.url.raw_host.decode())
        for address in addresses:
            self._policy.check_address(address)
        for address in addresses[:-1]:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await send(_pinned(request, address, _SECONDS_BEFORE_NEXT_ADDRESS))
        return await send(_pinned(request, addresses[-1], None))

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


class _ResponseLimits:
    """The time and the bytes that one request has left."""

    def __init__(self, policy: HttpPolicy) -> None:
        self._policy = policy
        self._started = asyncio.get_running_loop().time()
        self._received = 0

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        """Bounds one step of the request, and turns the library's errors into ours."""
        seconds = self._policy.seconds
        try:
            async with asyncio.timeout_at(seconds and self._started + seconds):
                yield
        except OutboundError:
            raise
        except TimeoutError:
            raise DeadlineExceeded(seconds or 0) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise ConnectionFailed(_why_no_connection(error)) from None
        except (httpx2.RequestError, OSError):
            raise BadResponse(Text("The server's answer was cut off or unreadable.")) from None

    def count(self, chunk: bytes) -> None:
        self._received += len(chunk)
        if self._received > (limit := self._policy.max_bytes):
            raise BadResponse(
                Text("The server's answer is longer than {limit:number} bytes.", limit=limit)
            )


class _LimitedBody(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, limits: _ResponseLimits) -> None:
        self._response = response
        self._chunks = response.aiter_bytes()
        self._limits = limits

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Nested compression can keep the processor busy for hours and yield no byte to count.
        if "," in self._response.headers.get("Content-Encoding", ""):
            raise BadResponse(Text("The server's answer is compressed more than once."))
        while True:
            async with self._limits.deadline():
                chunk = await anext(self._chunks, None)
            if chunk is None:
                return
            self._limits.count(chunk)
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


def _is_listed(host: str, patterns: Sequence[str]) -> bool:
    def matches(pattern: str) -> bool:
        try:
            return ip_address(host) in ip_network(pattern, strict=False)
        except ValueError:
            return fnmatchcase(host.lower(), pattern)

    return any(map(matches, patterns))


def _is_special(text: str) -> bool:
    """Loopback and private addresses are ordinary: a company's agents run there."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    special = address.is_link_local or address.is_multicast or address.is_unspecified
    return special or address in _METADATA_ADDRESSES


async def _resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ConnectionFailed(Text("The server's name could not be found.")) from None
    return list(dict.fromkeys(str(info[4][0]) for info in found))


def _pinned(request: httpx2.Request, address: str, connect_seconds: float | None) -> httpx2.Request:
    """The request, sent to a checked address. A second look-up could give a different one."""
    pin = {"sni_hostname": request.url.raw_host.decode(), "timeout": {"connect": connect_seconds}}
    return httpx2.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, **pin},
    )


def _proxy_for(url: httpx2.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    exempt = proxies.get("no", "").replace(",", " ").split()  # urllib reads no networks in it
    if not proxy or proxy_bypass(url.netloc.decode()) or _is_listed(url.host, exempt):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _why_no_connection(error: BaseException | None) -> Text:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return Text("The server's certificate is not trusted.")
        error = error.__cause__ or error.__context__
    return Text("The server is out of reach.")


@cache
def _tls_context(verify: bool) -> ssl.SSLContext:
    return httpx2.create_ssl_context(verify)
