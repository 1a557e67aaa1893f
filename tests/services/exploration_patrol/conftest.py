from contextlib import ExitStack

import pytest

from tests.support.patrolling import Tester


@pytest.fixture
def tester(stack):
    with ExitStack() as servers:
        yield Tester(stack, servers)
