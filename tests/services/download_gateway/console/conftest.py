from contextlib import ExitStack

import pytest

from tests.support.console import chromium, signed_in_page
from tests.support.names import random_code
from tests.support.office import MARK, Office


@pytest.fixture(scope="module")
def browser():
    """For one module, since Playwright keeps the thread's event loop to itself."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser, stack):
    """Opens a browser of its own, signed in as the user if one is given."""
    complaints = []
    with ExitStack() as contexts:

        def open_as(user=None, **options):
            context = contexts.enter_context(browser.new_context(base_url=stack.url, **options))
            context.on("weberror", lambda error: complaints.append(error.error.message))
            return signed_in_page(context, user) if user else context.new_page()

        yield open_as
    assert complaints == []


@pytest.fixture(scope="session")
def office(stack):
    manager = stack.user("admin", "finance")
    office = Office(stack, manager, stack.user(), f"H{random_code().upper()}", MARK)
    office.furnish(days=5)
    return office
