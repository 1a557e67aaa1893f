"""The chat opens at its last answer, however long the list of conversations beside it is."""

import pytest
from playwright.sync_api import expect

from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.console import press

pytestmark = pytest.mark.long

SCREENS = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 640}}


@pytest.fixture(scope="module")
def talker(stack):
    user = stack.user("routing")
    user.client.routing.put_lob(user.name.replace("-", "_"), [Card(name="car", description="Cars")])
    for _ in range(20):
        user.client.assistant.ask("Show my claims")
    return user


@pytest.mark.parametrize("screen", SCREENS)
def test_the_answer_is_on_the_screen(tab, talker, screen):
    page = tab(talker, viewport=SCREENS[screen])
    page.goto("/console/assistant")

    # The last answer has a form below it that is taller than a phone's screen.
    for count, message in enumerate([*["Show my claims"] * 4, "Taxi today, lunch today"], 1):
        page.locator("#message").fill(message)
        press(page, "Send")
        expect(page.locator(".asked")).to_have_count(count)
        expect(page.locator(".working")).to_have_count(0)
        page.wait_for_load_state()
        expect(page.locator(".bubble").last).to_be_in_viewport(ratio=0.9)
        if count < 5:
            expect(page.get_by_label("Line of business")).to_be_visible()
            expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)
