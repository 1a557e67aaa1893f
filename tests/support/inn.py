"""A small hotel with committed days, and its fixtures."""

from datetime import date

import pytest

from tests.support.names import random_code
from tests.support.opera import export, row

RULES = """
exclude_statuses: [CXL]
channels:
  - {name: 携程, companies: [ctrip]}
  - {name: Expedia, companies: [expedia]}
default_channel: Direct
"""


class Inn:
    """A property with 4 and 5 March committed, and a clerk who sees it alone."""

    def __init__(self, stack, name=None):
        self.name = name or f"H{random_code().upper()}"
        self.clerk = stack.user(f"revenue:{self.name}")
        self.clerk.client.arr.put_rules(self.name, RULES)
        self.cancelled = row("900", SHORT_RESV_STATUS="CXL", FULL_NAME="Unmistakable,Name")
        fourth = date(2026, 3, 4)
        self.send(
            row("100", arrival=fourth),
            row("200", arrival=fourth, COMPANY_NAME="ctrip"),
            row("310", nights=2, COMPANY_NAME="ctrip"),
            row("455", COMPANY_NAME="expedia", ROOM_CATEGORY_LABEL="STE"),
            row("120", nights=3),
            self.cancelled,
        )

    def send(self, *rows):
        content = export(rows, self.name)
        job = self.clerk.http.post("/arr/jobs", params={"wait": 60}, content=content).json()
        assert job["status"] == "completed", job

    def ask(self, message, after=None):
        return self.clerk.client.assistant.ask(
            message,
            conversation_id=after and after.conversation_id,
            context={"today": "2026-03-06"},
        )


@pytest.fixture(scope="session")
def inn(stack):
    """Shared, so leave its days and rules as they are."""
    return Inn(stack)


@pytest.fixture
def own_inn(stack):
    return Inn(stack)
