import base64
import gzip
import hashlib
import os
import socket
from urllib.parse import unquote
from uuid import uuid4

import httpx
import pytest

from counterfoil import Client
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.refusals import BytesDamaged
from tests.services.artifact_store.bucket import damaged
from tests.support.chromium import Chromium
from tests.support.loopback import Loopback


def save(user, content, name="data.bin"):
    saved = user.http.post("/artifacts", files={"file": content}, data={"fileName": name})
    return File.model_validate(saved.json())


def outcomes(user, file):
    return [delivery.outcome for delivery in user.client.files.deliveries(file.artifact_id)]


def test_the_headers_carry_the_hash_and_a_sandbox(owner):
    file = save(owner, b"<p>a", "a.html")

    headers = owner.get(file.download_url).headers

    digest = hashlib.sha256(b"<p>a").digest()
    assert headers["etag"] == f'"{digest.hex()}"'
    assert headers["repr-digest"] == f"sha-256=:{base64.b64encode(digest).decode()}:"
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["cache-control"] == "private, no-cache"
    head = owner.http.head(file.download_url.removeprefix("/api/v1"))
    assert (head.content, head.headers["content-length"]) == (b"", "4")


def test_a_browser_shows_a_preview_by_plain_navigation(stack, owner, tmp_path):
    file = save(owner, "<meta charset=gbk><title>日报</title>".encode("gbk"), "a.html")

    with Chromium(tmp_path) as chromium:
        chromium.call("Network.setExtraHTTPHeaders", headers={"X-API-Key": owner.key})
        chromium.open(stack.url + file.download_url.replace("content", "preview"))
        shown = chromium.call("Runtime.evaluate", expression="`${document.title} ${origin}`")

    assert shown["result"]["value"] == "日报 null"


@pytest.mark.parametrize(
    ("name", "plain", "full"),
    [
        ("三月 报告.txt", "_ _.txt", "三月 报告.txt"),
        ("Résumé 100%.txt", "Resume 100_.txt", "Résumé 100%.txt"),
        ('a"; b\r\nX: y.txt', "a_ b__X_ y.txt", 'a"; b__X: y.txt'),
        ("../../etc/passwd", ".._.._etc_passwd", ".._.._etc_passwd"),
        ("a\u202etxt.exe", "a_txt.exe", "a_txt.exe"),
    ],
)
def test_a_name_in_any_script_stays_a_label(owner, tmp_path, name, plain, full):
    file = save(owner, b"a", name)

    disposition = owner.get(file.download_url).headers["content-disposition"]

    assert file.file_name == name
    assert unquote(disposition) == f"attachment; filename=\"{plain}\"; filename*=UTF-8''{full}"
    assert owner.client.files.download(file, tmp_path).parent == tmp_path


@pytest.mark.parametrize(
    ("headers", "status", "body", "content_range"),
    [
        ({"Range": "bytes=2-4"}, 206, b"234", "bytes 2-4/10"),
        ({"Range": "bytes=0-0"}, 206, b"0", "bytes 0-0/10"),
        ({"Range": "bytes=7-"}, 206, b"789", "bytes 7-9/10"),
        ({"Range": "bytes=7-99"}, 206, b"789", "bytes 7-9/10"),
        ({"Range": "bytes=-2"}, 206, b"89", "bytes 8-9/10"),
        ({"Range": "bytes=-99"}, 206, b"0123456789", "bytes 0-9/10"),
        ({"Range": "bytes=10-"}, 416, None, "bytes */10"),
        ({"Range": "bytes=-0"}, 416, None, "bytes */10"),
        ({"Range": "bytes=4-2"}, 200, b"0123456789", None),
        ({"Range": "bytes=0-1,4-5"}, 200, b"0123456789", None),
        ({"Range": "bytes=2-4", "If-Range": "ETAG"}, 206, b"234", "bytes 2-4/10"),
        ({"Range": "bytes=2-4", "If-Range": '"other"'}, 200, b"0123456789", None),
        ({"If-None-Match": '"other", W/ETAG'}, 304, b"", None),
        ({"If-None-Match": '"other"'}, 200, b"0123456789", None),
        ({"If-Match": '"other"'}, 412, None, None),
    ],
)
def test_only_the_whole_file_is_a_delivery(owner, headers, status, body, content_range):
    file = save(owner, b"0123456789")
    headers = {name: text.replace("ETAG", f'"{file.sha256}"') for name, text in headers.items()}

    response = owner.get(file.download_url, headers=headers)

    assert (response.status_code, response.headers.get("content-range")) == (status, content_range)
    assert body is None or response.content == body
    assert outcomes(owner, file) == (["delivered"] if body == b"0123456789" else [])


def test_an_empty_file_is_delivered(owner):
    file = save(owner, b"")

    assert owner.get(file.download_url).content == b""
    assert outcomes(owner, file) == ["delivered"]


def test_an_aborted_download_and_a_head_are_no_delivery(stack, owner):
    file = save(owner, content := os.urandom(24 * 1024**2))
    request = f"GET {file.download_url} HTTP/1.1\r\nHost: a\r\nX-API-Key: {owner.key}\r\n\r\n"

    with socket.create_connection(("127.0.0.1", httpx.URL(stack.url).port)) as connection:
        connection.sendall(request.encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
    owner.http.head(file.download_url.removeprefix("/api/v1"))

    # This one is whole, and takes long enough for the other to have been recorded too.
    assert owner.get(file.download_url).content == content
    assert outcomes(owner, file) == ["delivered"]


@pytest.mark.parametrize("stored", [b"x" * 16, b"short", b"x" * 99, None])
def test_a_damaged_object_is_never_served(stack, owner, stored):
    file = save(owner, content := os.urandom(16))

    with damaged(stack, file, stored):
        whole = owner.get(file.download_url)
        part = owner.get(file.download_url, headers={"Range": "bytes=0-1"})

    assert (whole.status_code, whole.json()["code"]) == (502, "bytes_damaged")
    assert part.status_code == 502
    assert outcomes(owner, file) == ["damaged", "damaged"]
    assert owner.get(file.download_url).content == content


def test_the_client_keeps_nothing_that_differs_from_its_hash(owner, tmp_path):
    class Garbling(Loopback):
        def respond(self, request, body):
            return 200, {"ETag": f'"{file.sha256}"'}, b"other"

    file = save(owner, b"bytes")

    with Garbling() as proxy, Client(proxy.url, "key") as client, pytest.raises(BytesDamaged):
        client.files.download(file.download_url, tmp_path)

    assert list(tmp_path.iterdir()) == []


def test_the_client_checks_a_download_that_a_proxy_has_compressed(tmp_path):
    class Compressing(Loopback):
        def respond(self, request, body):
            etag = f'W/"{hashlib.sha256(b"<p>a").hexdigest()}"'
            return 200, {"ETag": etag, "Content-Encoding": "gzip"}, gzip.compress(b"<p>a")

    with Compressing() as proxy, Client(proxy.url, "key") as client:
        saved = client.files.download(f"/api/v1/shares/{uuid4()}/content", tmp_path / "a.html")

    assert saved.read_bytes() == b"<p>a"
