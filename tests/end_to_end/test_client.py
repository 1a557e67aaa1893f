import json
import time

import pytest

from counterfoil import Client, Refusal
from counterfoil_contracts.refusals import TooManyRequests
from tests.support.loopback import Loopback


def test_a_key_and_an_address_may_come_with_the_end_of_their_line(stack):
    with Client(f"{stack.url}/\r\n", f"{stack.admin.key}\r\n") as client:
        assert client.accounts.me().name == "admin"


@pytest.mark.parametrize(
    ("url", "key", "told"),
    [
        ("http://127.0.0.1", "cf_secret key", "API key"),
        ("http://127.0.0.1", "cf_secret。", "API key"),
        ("127.0.0.1:8484", "cf_secret", "http://HOST:PORT"),
        ("http://127.0.0.1:PORT", "cf_secret", "http://HOST:PORT"),
    ],
)
def test_a_mistyped_key_or_address_is_named_and_not_quoted(url, key, told):
    with pytest.raises(Refusal, match=told) as refused:
        Client(url, key)
    assert "secret" not in refused.value.detail


def test_an_export_past_the_limit_is_not_even_sent(stack, tmp_path):
    with (tmp_path / "year.xml").open("wb") as sparse:
        sparse.truncate(256 * 2**20 + 1)
    with pytest.raises(Refusal, match="256 MiB"):
        stack.admin.client.arr.ingest(tmp_path / "year.xml")


class Crowded(Loopback):
    """A gateway whose queue has room only after so many refusals."""

    def __init__(self, refusals):
        super().__init__()
        self.refusals, self.keys = refusals, []

    def respond(self, request, body):
        self.keys.append(request.headers["Idempotency-Key"])
        if len(self.keys) > self.refusals:
            return 200, {}, json.dumps({"items": [], "next": None}).encode()
        problem = TooManyRequests("Wait.", retry_after=5).problem().model_dump_json()
        return 429, {"Content-Type": "application/problem+json"}, problem.encode()


@pytest.fixture
def slept(monkeypatch):
    monkeypatch.setattr(time, "sleep", (seconds := []).append)
    return seconds


def test_the_client_waits_out_a_full_queue_under_one_key(slept):
    with Crowded(refusals=40) as gateway, Client(gateway.url, "cf_key") as client:
        assert list(client.arr.jobs()) == []
    assert slept == [5] * 40
    assert len(set(gateway.keys)) == 1


@pytest.mark.parametrize(("retries", "seconds"), [(0, 0), (3, 900)])
def test_the_client_does_not_wait_for_ever(slept, retries, seconds):
    with (
        Crowded(refusals=1000) as gateway,
        Client(gateway.url, "cf_key", retries=retries) as client,
        pytest.raises(TooManyRequests),
    ):
        list(client.arr.jobs())
    assert sum(slept) == seconds


def test_a_refusal_of_the_client_itself_is_a_plain_problem_document():
    with pytest.raises(Refusal) as refused:
        Client("nowhere", "cf_key")
    assert json.loads(refused.value.problem().model_dump_json())["detail"] == str(refused.value)


def test_a_command_prints_a_refusal_of_the_contracts_in_plain_english(stack, tmp_path):
    (sop := tmp_path / "sop.md").write_bytes(b"\xff")
    printed = stack.run("lob", "put", "A", "--sop", sop, "--json", check=False).stdout
    assert json.loads(printed)["detail"].startswith("SOP, line 1: this is not UTF-8")
