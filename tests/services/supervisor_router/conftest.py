import pytest

from tests.support import routing as support
from tests.support.loopback import Loopback
from tests.support.names import random_code


@pytest.fixture(scope="session")
def encoder():
    if not support.encoder_folder():
        pytest.skip("the model hub is out of reach")
    return support.encoder()


@pytest.fixture(scope="session", params=["with the encoder", "degraded"])
def encode(request):
    return None if request.param == "degraded" else request.getfixturevalue("encoder").encode


@pytest.fixture(scope="session")
def editor(stack):
    return stack.user("routing")


@pytest.fixture(scope="session")
def routing(editor):
    return editor.client.routing


@pytest.fixture
def lob():
    """A name that no other test uses."""
    return f"L{random_code().upper()}"


@pytest.fixture
def sop_file(stack, lob):
    """Where the API may name a file."""
    return stack.home.folder("skills") / f"{lob}.md"


class Site(Loopback):
    def __init__(self):
        super().__init__()
        self.pages, self.visits = {}, 0

    def respond(self, request, body):
        self.visits += 1
        page = self.pages.get(request.path, 404)
        if isinstance(page, int):
            return page, {"Location": "/moved"}, b""
        return 200, {}, page.encode()


@pytest.fixture
def site():
    """Serves its `pages`: for each path, a text or a status."""
    with Site() as site:
        yield site
