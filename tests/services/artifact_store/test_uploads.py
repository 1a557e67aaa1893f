import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import lxml.html
import pytest

from counterfoil_contracts.artifact_store import MAX_FILE_BYTES, ActiveContent, Facts
from counterfoil_contracts.refusals import NotFound
from tests.services.artifact_store.bucket import is_stored, key_of
from tests.services.artifact_store.pages import ORDINARY, named
from tests.support.console import signed_in
from tests.support.waiting import eventually


def upload(user, name, content, **fields):
    return user.http.post("/artifacts", files={"file": (name, content)}, data=fields)


@pytest.mark.parametrize(
    "page", [p for p in ORDINARY if p.mark or p.encoding != "utf-8"], ids=named
)
def test_a_page_comes_back_byte_for_byte_in_any_encoding(owner, page):
    file = upload(owner, page.name, page.content()).json()

    assert owner.get(file["download_url"]).content == page.content()
    assert file["sha256"] == hashlib.sha256(page.content()).hexdigest()


def test_a_page_sent_as_json_is_served_as_utf8_whatever_it_declares(owner):
    html = "<meta charset=gbk>\r\n<p>收入"

    response = owner.get(owner.client.files.save_html(html, "日报").download_url)

    assert response.content == html.encode()
    assert response.headers["content-type"] == "text/html; charset=utf-8"


@pytest.mark.parametrize(
    ("name", "encoding", "served"),
    [
        ("notes.txt", "utf-8", "text/plain; charset=utf-8"),
        ("rates.csv", "utf-8-sig", "text/csv; charset=utf-8"),
        ("notes.txt", "gbk", "text/plain"),
        ("notes.txt", "utf-16", "text/plain"),
    ],
)
def test_plain_text_says_so_when_it_is_utf8(owner, name, encoding, served):
    content = "三月的平均房价".encode(encoding)

    response = owner.get(upload(owner, name, content).json()["download_url"])

    assert (response.headers["content-type"], response.content) == (served, content)


@pytest.mark.parametrize("name", ["report.html", "report.txt", "report"])
def test_an_active_page_is_refused_with_its_findings_and_nothing_is_kept(owner, name):
    with pytest.raises(ActiveContent) as refused:
        owner.client.files.save_html("Sales <script>a</script><img src=logo.png>", name)

    findings = refused.value.members["findings"]
    assert [finding["kind"] for finding in findings] == ["script", "resource"]
    assert all(finding["remedy"] and finding["place"] for finding in findings)
    assert list(owner.client.files.list()) == []


def test_a_broken_drawing_is_told_where_it_breaks(owner):
    refusal = upload(owner, "chart.svg", b"<svg>\n<g></svg>").json()

    assert "not well-formed XML: mismatched tag, in line 2" in refusal["detail"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.html", "<script>a</script>", "请删除脚本"),
        ("a.html", "<div>" * 600, "元素嵌套超过 512 层"),
        ("a.svg", "<svg><g></svg>", "标签不匹配"),
    ],
    ids=["script", "too deep", "malformed"],
)
def test_the_console_refuses_a_page_in_chinese(stack, owner, name, content, expected):
    with signed_in(stack.url, owner) as browser:
        browser.headers["Accept-Language"] = "zh-CN"
        refused = browser.post("/console/files", files={"file": (name, content.encode())})

    [problem] = lxml.html.fromstring(refused.text).find_class("problem")
    assert expected in problem.text_content()
    assert not re.search(r"[A-Za-z]{2,} [a-z]{2,}|msgid", problem.text_content())


def test_an_uploads_origin_is_named_in_the_readers_language(stack, owner):
    file = owner.client.files.save_html("<p>a", "a.html")

    with signed_in(stack.url, owner) as browser:
        browser.headers["Accept-Language"] = "zh-CN"
        page = browser.get(f"/console/files/{file.artifact_id}/revisions/1")

    assert f"由 {owner.name} 上传" in page.text
    [origin] = owner.client.files.receipt(file.artifact_id, 1).origins
    assert origin.label == f"Uploaded by {owner.name}"


def test_an_ordinary_table_of_32_mib_passes_and_one_byte_more_does_not(owner):
    row = (
        f"<tr><td>2026-03-05</td><td>{'A long remark. ' * 12}</td><td class=n>1,234.50</td></tr>\n"
    )
    table = f"<table>{row * (MAX_FILE_BYTES // len(row) - 1)}".ljust(MAX_FILE_BYTES)

    assert upload(owner, "table.html", table.encode()).json()["size"] == MAX_FILE_BYTES
    assert upload(owner, "table.html", table.encode() + b" ").status_code == 413
    as_json = owner.http.post("/artifacts", json={"html": table + " ", "fileName": "table.html"})
    assert as_json.status_code == 413


def test_a_small_page_that_explodes_in_the_parser_is_refused_while_others_are_served(owner):
    other = owner.client.files.save_html("<p>Other", "other.html")
    unclosed = "".join(f"<p><b id={n}>" for n in range(4500))

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(upload, owner, "page.html", unclosed.encode())
        while not saving.done():
            assert owner.get(other.download_url).text == "<p>Other"

    assert saving.result().status_code == 422
    assert saving.result().json()["code"] == "too_complex"
    assert "memory" in saving.result().json()["detail"]


def test_twenty_simultaneous_saves_are_numbered_without_a_gap(owner):
    first = upload(owner, "count.txt", b"1").json()

    def save(n):
        return upload(owner, "count.txt", str(n).encode(), artifact_id=first["artifact_id"]).json()

    with ThreadPoolExecutor(20) as pool:
        files = list(pool.map(save, range(20)))

    assert sorted(file["revision"] for file in files) == list(range(2, 22))
    assert [owner.get(file["download_url"]).text for file in files] == list(map(str, range(20)))
    assert [file.revision for file in owner.client.files.list()] == [21]
    listed = owner.client.files.revisions(first["artifact_id"])
    assert [file.revision for file in listed] == list(range(21, 0, -1))


def test_a_repeated_save_makes_one_revision(owner):
    request = {"json": {"html": "<p>a", "fileName": "a.html"}, "headers": {"Idempotency-Key": "k"}}

    first, again = (owner.http.post("/artifacts", **request).json() for _ in range(2))

    assert first == again
    assert len(list(owner.client.files.list())) == 1


def test_only_its_owner_adds_to_or_lists_an_artifact(stack, owner):
    file = owner.client.files.save_html("<p>a", "a.html")

    with pytest.raises(NotFound):
        stack.admin.client.files.save_html("<p>b", "a.html", artifact_id=file.artifact_id)
    with pytest.raises(NotFound):
        list(stack.admin.client.files.revisions(file.artifact_id))


def test_an_upload_has_its_account_as_origin_and_all_six_facts_once_downloaded(owner, tmp_path):
    file = owner.client.files.save_html("<p>a", "a.html")
    assert owner.client.files.receipt_at(file.download_url).delivered is None

    owner.client.files.download(file, tmp_path)

    receipt = owner.client.files.receipt(file.artifact_id, 1)
    assert [origin.receipt_id for origin in receipt.origins] == [f"account:{owner.id}"]
    times = [getattr(receipt, fact).at for fact in Facts.model_fields]
    assert times == sorted(times)
    assert receipt.authorized.attested_by == "artifact-store"


def test_an_agents_key_reads_but_neither_saves_nor_shares(stack, owner, recipient):
    agent = stack.agent_of(owner)
    file = owner.client.files.save_html("<p>a", "a.html")
    share = {"account_id": str(recipient.id), "artifact_id": str(file.artifact_id), "revision": 1}

    assert agent.get(file.download_url).status_code == 200
    assert upload(agent, "a.txt", b"a").status_code == 403
    assert agent.http.post("/reservations", json={"fileName": "a.txt"}).status_code == 403
    assert agent.http.post("/shares", json=share).status_code == 403


def test_an_expired_file_is_gone_and_its_bytes_are_deleted(stack, owner):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    file = owner.client.files.save_html("<p>a", "a.html", expires_at=tomorrow)
    key = key_of(stack, file)

    stack.sql("artifact-store", "UPDATE revisions SET expires_at = now() WHERE key = %s", key)
    assert owner.get(file.download_url).json()["code"] == "file_expired"
    assert [listed.state for listed in owner.client.files.list()] == ["expired"]

    stack.sql("artifact-store", "UPDATE tasks SET due_at = now() WHERE due_at = %s", tomorrow)
    eventually(lambda: not is_stored(stack, key))


@pytest.mark.parametrize(
    "body",
    [
        "{",
        '{"html": "\\ud800", "fileName": "a.html"}',
        json.dumps({"html": "<p>a"}),
        json.dumps({"html": "<p>a", "fileName": " "}),
        json.dumps({"html": "<p>a", "fileName": "a\0.html"}),
        json.dumps(
            {"html": "<p>a", "fileName": "a", "artifactId": "6d4f7325-2e44-4555-b443-02187cd28aae"}
        ),
        json.dumps({"html": "<p>a", "fileName": "a", "expires_at": "2020-01-01T00:00:00Z"}),
    ],
)
def test_a_bad_request_is_told_why(owner, body):
    assert owner.http.post("/artifacts", content=body).json()["code"] == "invalid_request"
