"""Compares the check with Chromium, which opens the pages from disk, where no CSP applies."""

import pytest

from tests.services.artifact_store.pages import ACTIVE, ORDINARY, named
from tests.support.chromium import Chromium
from tests.support.loopback import Loopback

pytestmark = pytest.mark.long


class Listener(Loopback):
    def __init__(self):
        self.asked = []
        super().__init__()

    def respond(self, request, body):
        self.asked.append(request.path)
        return 204, {}, b""


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with Chromium(tmp_path_factory.mktemp("profile")) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def listener():
    with Listener() as listener:
        yield listener


def on_disk(page, folder, listener):
    (folder / page.name).write_bytes(page.content(f"{listener.url}/{page.name}"))
    return (folder / page.name).as_uri()


@pytest.mark.parametrize("page", ORDINARY, ids=named)
def test_an_accepted_page_requests_nothing_and_runs_nothing(page, chromium, listener, tmp_path):
    chromium.open(on_disk(page, tmp_path, listener))
    chromium.paint()

    assert chromium.effects() == []
    assert [path for path in listener.asked if path.startswith(f"/{page.name}")] == []


@pytest.mark.parametrize("page", [page for page in ACTIVE if page.by_itself], ids=named)
def test_the_same_watch_catches_a_refused_page(page, chromium, listener, tmp_path):
    chromium.open(on_disk(page, tmp_path, listener), until=chromium.effects)
    chromium.wait(chromium.effects)

    assert chromium.effects()
