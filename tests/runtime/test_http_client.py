"""The outbound HTTP client. Every request goes to a server that the test starts on loopback."""

import asyncio
import gzip
import ssl
import subprocess
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address
from shutil import which

import pytest

from counterfoil_runtime import http_client as module
from counterfoil_runtime.http_client import (
    BadResponse,
    ConnectionFailed,
    DeadlineExceeded,
    HostNotAllowed,
    HttpPolicy,
    http_client,
    require_success,
)
from tests.support.loopback import JsonServer


def policy(**changes):
    return HttpPolicy(**{"seconds": 30, "max_bytes": 1000} | changes)


async def get(url, **changes):
    async with http_client(policy(**changes)) as http:
        return require_success(await http.get(url))


@asynccontextmanager
async def raw_server(answer, tls=None):
    """Gives its port. `answer(writer)` writes whatever it likes after each request's head."""

    async def handle(reader, writer):
        with suppress(OSError, EOFError):
            while await reader.readuntil(b"\r\n\r\n"):
                await answer(writer)
        writer.close()

    async with await asyncio.start_server(handle, "127.0.0.1", ssl=tls) as server:
        yield server.sockets[0].getsockname()[1]


@pytest.fixture
def server():
    with JsonServer(lambda path, _: path) as server:
        yield server


@pytest.fixture
def names(monkeypatch):
    """Takes the place of DNS: each name's addresses."""
    names = {}

    async def resolve(host):
        return names.get(host, [host])

    monkeypatch.setattr(module, "_resolve", resolve)
    return names


def test_hosts_are_listed_by_name_by_wildcard_or_by_network():
    listed = policy(hosts=["localhost", "*.shop.invalid", "127.0.0.0/24", "::1"])
    for host in ("LOCALHOST:1", "bot.shop.invalid", "127.0.0.9", "[::1]:1"):
        listed.check(f"http://{host}/")
    for host in ("localhost.invalid", "myshop.invalid", "127.0.1.1", "localhost@bot.invalid"):
        with pytest.raises(HostNotAllowed):
            listed.check(f"http://{host}/")


def test_an_empty_list_allows_no_host():
    with pytest.raises(HostNotAllowed):
        policy(hosts=()).check("http://localhost/")


@pytest.mark.parametrize("url", ["http:///", "ftp://localhost", "http://localhost:70000", "a\nb"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ConnectionFailed, match="not a valid"):
        policy().check(url)


def test_link_local_addresses_are_refused_and_private_ones_are_not():
    for address in ("169.254.0.7", "::ffff:169.254.0.7", "fe80::7%1", "0.0.0.0", "224.0.0.7"):
        with pytest.raises(HostNotAllowed):
            policy().check_address(address)
        policy(allow_special_addresses=True).check_address(address)
    for address in ("127.0.0.1", "10.0.0.7", "::1"):
        policy().check_address(address)


async def test_a_name_with_one_refused_address_gets_no_request(server, names, monkeypatch):
    monkeypatch.setattr(module, "_METADATA_ADDRESSES", {ip_address("127.0.0.2")})
    names["shop.invalid"] = ["127.0.0.1", "127.0.0.2"]
    with pytest.raises(HostNotAllowed):
        await get(f"http://shop.invalid:{server.server_port}")
    assert server.headers == []


async def test_a_request_goes_to_the_first_checked_address_that_answers(server, names):
    names["shop.invalid"] = ["127.0.0.2", "127.0.0.1"]
    await get(f"http://shop.invalid:{server.server_port}")
    assert [each["Host"] for each in server.headers] == [f"shop.invalid:{server.server_port}"]


@pytest.mark.skipif(not which("openssl"), reason="needs openssl")
async def test_each_name_at_an_address_needs_its_own_certificate(names, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=shop"
    make += " -addext subjectAltName=DNS:shop.invalid"
    await asyncio.to_thread(
        subprocess.run, make.split(), cwd=tmp_path, check=True, capture_output=True
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    trusting = ssl.create_default_context(cafile=tmp_path / "cert")
    monkeypatch.setattr(module, "_tls_context", lambda _: trusting)
    names |= {"shop.invalid": ["127.0.0.1"], "bank.invalid": ["127.0.0.1"]}

    async def no_content(writer):
        writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async with raw_server(no_content, tls) as port, http_client(policy()) as http:
        assert (await http.get(f"https://shop.invalid:{port}")).status_code == 204
        with pytest.raises(ConnectionFailed, match="certificate"):
            await http.get(f"https://bank.invalid:{port}")


async def test_a_redirect_is_followed_only_if_the_policy_allows_it_and_its_host(server):
    with JsonServer(lambda *_: (307, {"Location": server.url}, b""), "127.0.0.2") as old:
        with pytest.raises(BadResponse, match="redirects"):
            await get(old.url)
        with pytest.raises(HostNotAllowed):
            await get(old.url, follow_redirects=True, hosts=["127.0.0.2"])
        assert server.headers == []
        assert (await get(old.url, follow_redirects=True)).json() == "/"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
async def test_a_server_that_trickles_its_head_or_its_body_meets_the_deadline(start):
    hung_up = asyncio.Event()

    async def trickle(writer):
        writer.write(start)
        while not writer.is_closing():
            writer.write(b"x")
            await asyncio.sleep(0.02)
        hung_up.set()

    async with raw_server(trickle) as port:
        with pytest.raises(DeadlineExceeded):
            await get(f"http://127.0.0.1:{port}", seconds=2)
        await hung_up.wait()


@pytest.mark.parametrize(("encoding", "encode"), [("identity", bytes), ("gzip", gzip.compress)])
async def test_the_size_limit_counts_the_decompressed_body(server, encoding, encode):
    server.script = lambda *_: (200, {"Content-Encoding": encoding}, encode(b"x" * 1000))
    assert (await get(server.url, max_bytes=1000)).content == b"x" * 1000
    with pytest.raises(BadResponse, match="longer than 999 bytes"):
        await get(server.url, max_bytes=999)


@pytest.mark.parametrize(
    "answer",
    [
        (500, {}, b"secret"),
        (200, {"Content-Encoding": "gzip"}, b"secret"),
        (200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(gzip.compress(b"secret"))),
        (200, {"secret header": "x"}, b""),
    ],
    ids=["status", "not gzip", "nested gzip", "bad header"],
)
async def test_an_error_has_chinese_and_quotes_neither_response_nor_url(server, answer):
    server.script = lambda *_: answer
    with pytest.raises(BadResponse) as raised:
        await get(f"{server.url}/secret")
    assert "secret" not in str(raised.value)
    assert "服务器" in raised.value.detail.render("zh")


@pytest.mark.parametrize(
    ("use_proxy", "exempt", "proxied"),
    [
        (True, "", True),
        (False, "", False),
        (True, "127.0.0.1", False),
        (True, "127.0.0.0/8", False),
    ],
)
async def test_a_proxy_is_used_if_the_policy_and_the_environment_agree(
    server, monkeypatch, use_proxy, exempt, proxied
):
    with JsonServer(lambda *_: "proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", exempt)
        assert (await get(server.url, use_proxy=use_proxy)).json() == ("proxy" if proxied else "/")
