"""What holds for every route in the API's description."""

import http.client
import re
from uuid import uuid4

import httpx
import pytest

from tests.support.waiting import SECONDS

OPEN = {"/healthz", "/readyz"}


@pytest.fixture(scope="module")
def operations(stack):
    # The first request builds the description, which can outlast httpx's default timeout.
    paths = httpx.get(f"{stack.url}/openapi.json", timeout=SECONDS).json()["paths"]
    return [
        (method.upper(), re.sub(r"\{\w+\}", str(uuid4()), path), operation)
        for path, methods in paths.items()
        for method, operation in methods.items()
        if path not in OPEN
    ]


def test_no_route_reads_a_body_or_answers_without_a_key(stack, operations):
    with httpx.Client(base_url=stack.url, headers={"Content-Type": "application/json"}) as anyone:
        answers = {
            f"{m} {path}": anyone.request(m, path, content="{").status_code
            for m, path, _ in operations
        }
    assert len(answers) > 30
    assert answers == dict.fromkeys(answers, 401)


def test_every_route_refuses_a_body_past_its_limit_before_it_is_sent(stack, operations):
    for method, path, operation in operations:
        connection = http.client.HTTPConnection("127.0.0.1", httpx.URL(stack.url).port, timeout=30)
        size = str(operation["x-max-body-bytes"] + 1)
        connection.request(
            method, path, headers={"X-API-Key": stack.admin.key, "Content-Length": size}
        )
        assert connection.getresponse().status == 413, path
        connection.close()


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(stack):
    chunks = (b" " * 100_000 for _ in range(3))
    headers = {"Content-Type": "application/json"}
    assert (
        stack.admin.http.post("/accounts", content=chunks, headers=headers).json()["code"]
        == "too_large"
    )


def test_an_unknown_path_is_a_problem_document_too(stack):
    assert stack.admin.http.get("/nothing").json()["code"] == "not_found"


def test_the_docs_page_loads_nothing_from_elsewhere(stack):
    page = httpx.get(f"{stack.url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert links
    assert all(link.startswith("/") and httpx.get(stack.url + link).is_success for link in links)
