"""The chat keeps the newest answer and the box for the next message on the screen."""

import pytest
from playwright.sync_api import expect

from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.console import press
from tests.support.runs import Till, step
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

SCREENS = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 375, "height": 640}}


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
        expect(page.get_by_label("Line of business")).to_be_visible()
        expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)


def test_a_wide_table_scrolls_inside_its_bubble(tab, inn):
    run = inn.ask("2026年3月5日各渠道的收入、间夜、平均房价、售出房间和平均入住天数，环比")
    page = tab(inn.clerk, viewport=SCREENS["phone"])

    page.goto(f"/console/assistant/{run.conversation_id}")

    expect(page.locator(".bubble tbody tr").first).to_contain_text("携程")
    overflows = "element => element.scrollWidth > element.clientWidth"
    assert page.locator(".bubble .scroll").evaluate(overflows)
    assert not page.locator(".messages").evaluate(overflows)


def test_a_message_shows_at_once_and_returns_to_the_box_if_it_is_not_delivered(tab, talker):
    page, held = tab(talker), []
    page.goto("/console/assistant")
    page.route("**/console/assistant", lambda route: held.append(route))

    page.locator("#message").fill("Show my claims")
    press(page, "Send")

    expect(page.locator(".asked")).to_have_text("Show my claims")
    expect(page.locator("#message")).to_have_value("")
    eventually(lambda: page.title() and held)[0].abort()
    expect(page.locator("#message")).to_have_value("Show my claims")
    expect(page.locator(".asked")).to_have_count(0)


def test_progress_shows_until_the_answer_and_spares_what_is_being_typed(stack, tab):
    user = stack.user("admin")
    with Till() as till:
        till.register(stack)
        stack.admin.http.patch(f"/capabilities/{till.pay}", json={"level": "read"})
        till.is_open.clear()
        body = {"context_json": {"steps": [step(till.pay)]}}
        run = user.http.post("/orchestrator/run?wait=0", json=body).json()
        page = tab(user)
        page.goto(f"/console/assistant/{run['conversation_id']}")

        expect(page.locator(".progress [data-code=running]")).to_have_text("Pays")
        page.locator("#message").fill("And then")
        till.is_open.set()

        expect(page.locator(".bubble")).to_contain_text("Paid.")
        expect(page.locator("#message")).to_have_value("And then")
    stack.admin.http.delete(f"/capabilities/{till.name}")
