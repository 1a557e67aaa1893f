import pytest

from tests.support.programs import needed
from tests.support.runs import Till


@pytest.fixture
def till(stack):
    with Till() as till:
        yield till
    stack.admin.http.delete(f"/capabilities/{till.name}")


@pytest.fixture
def sandbox():
    needed("bwrap")
