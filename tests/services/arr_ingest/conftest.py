import pytest

from arr_ingest.processor.process import process
from arr_ingest.processor.request import ProcessRequest
from arr_ingest.processor.rules_yaml import parse_rules
from tests.support import opera


@pytest.fixture
def run(tmp_path):
    """The processor by itself, on rows or on a file's bytes."""

    def run(rows, rules="{}", **selection):
        source = tmp_path / "source.xml"
        source.write_bytes(rows if isinstance(rows, bytes) else opera.export(rows))
        return process(
            ProcessRequest(source, tmp_path, {"default": parse_rules(rules)}, **selection)
        )

    return run


@pytest.fixture(scope="session")
def manager(stack):
    return stack.user("revenue")


@pytest.fixture
def arr(manager):
    return manager.client.arr


@pytest.fixture
def send(manager, hotel):
    """Uploads rows of this test's hotel, or a file's bytes, and gives the finished job's JSON."""

    def send(rows, user=manager, **params):
        content = rows if isinstance(rows, bytes) else opera.export(rows, hotel)
        return (
            user.http.post("/arr/jobs", params={"wait": 60} | params, content=content)
            .raise_for_status()
            .json()
        )

    return send
