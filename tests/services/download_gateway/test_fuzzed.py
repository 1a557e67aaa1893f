"""schemathesis sends what the OpenAPI file allows, and what it forbids. None of it is a 5xx.

FUZZ_EXAMPLES=100 goes deeper.
"""

import os
import re
from pathlib import Path
from zlib import crc32

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies

from tests.support.console import crawl, page_routes, route_of, signed_in
from tests.support.loopback import Loopback
from tests.support.office import Office
from tests.support.stack import Stack

pytestmark = pytest.mark.long

SCHEMA = schemathesis.openapi.from_path(Path(__file__).parents[3] / "contracts" / "openapi.json")
OPERATIONS = [parsed.ok() for parsed in SCHEMA.get_all_operations()]


class Outside(Loopback):
    def respond(self, request, body):
        return 200, {"Content-Type": "application/json"}, b'{"reply": "Hello."}'


def tamed(value, outside, name=""):
    """A request may name a host or a program. These lead to the test's own server, or nowhere."""
    match value:
        case dict():
            return {key: tamed(item, outside, key) for key, item in value.items()}
        case list():
            return [tamed(item, outside, name) for item in value]
        case str() if name in ("url", "sop_source") or "://" in value:
            return outside.url
        case str() if name == "command":
            return "/no/such/program"
    return 0 if name == "wait" else value


def things_of(stack, user):
    """By the name of a path's parameter: something that exists, as the console's links name it."""
    paths, known = [path for _, path in page_routes()], {"service": "arr-ingest", "version_no": 1}
    with signed_in(stack.url, user) as browser:
        for url in crawl(browser, most_of_a_kind=1):
            pairs = zip(route_of(url, paths).split("/"), re.split("[/?]", url), strict=False)
            known |= {name.strip("{}"): part for name, part in pairs if name.startswith("{")}
    return known | {"account_id": str(stack.user().id)}


@pytest.fixture(scope="module")
def send(tmp_path_factory):
    """An installation of its own, since these requests erase days and turn tools off."""
    with Stack(tmp_path_factory.mktemp("fuzzed")) as stack, Outside() as outside:
        manager = stack.user("admin", "finance")
        Office(stack, manager, stack.user(), "SAMPLE").furnish(days=5)
        known = things_of(stack, manager)

        def send(case):
            if crc32(ascii(case).encode()) % 2:  # or nearly every request would end at a 404
                given = case.path_parameters
                case.path_parameters = {name: known.get(name, given[name]) for name in given}
            case.body, case.query = tamed(case.body, outside), tamed(case.query, outside)
            return case.call(stack.url, headers={"X-API-Key": manager.key}, timeout=120)

        yield send


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
@settings(
    max_examples=int(os.getenv("FUZZ_EXAMPLES") or 20),
    suppress_health_check=HealthCheck,
    phases=[Phase.generate],
)
@given(data=strategies.data())
def test_no_request_is_a_fault_of_ours(operation, data, send):
    allowed, forbidden = (operation.as_strategy(mode) for mode in schemathesis.GenerationMode)

    response = send(data.draw(allowed | forbidden))

    # The patrol answers 502 when its target's reply is not of the kind that the request names.
    assert response.status_code < 500 or response.json()["code"] == "target_failed", response.text
