from datetime import date
from decimal import Decimal
from itertools import product
from random import Random
from types import SimpleNamespace

import lxml.html
import pytest
from playwright.sync_api import expect

from arr_ingest.processor.rules import first_match
from arr_ingest.processor.rules_yaml import default_rules, parse_rules
from counterfoil_contracts.arr_ingest.rules import RuleSet
from download_gateway.console.commissions import with_commission
from download_gateway.console.rule_drafts import RuleDraft, as_yaml, content_of
from tests.support.console import press, signed_in
from tests.support.office import RULES
from tests.support.opera import export, row

AWKWARD = """
exclude_statuses: [NO, 010, "null"]
rate_codes: ["*BB", "A#B", "- x", "[y]"]
channels:
  - {name: "A: 'b' <i>", companies: ["Acme, Inc.", 'say "hi"', 携程], require_price: true}
  - {name: Z, origins: "~"}
default_channel: "true"
prices:
  - {channel: [Z, "A*"], from: 2026-03-01, commission: 0.005}
  - {room_type: SU, to: 2026-03-31, amount: 1200.50}
  - {commission: 0}
zero: [{rate_code: SITE, reason: "site visit, # 2"}]
"""


def form_of(browser, hotel):
    page = lxml.html.fromstring(browser.get("/console/rules", params={"property": hotel}).text)
    return dict(page.xpath("//form[@class='rules-editor']")[0].form_values())


def post(browser, form, **fields):
    return browser.post("/console/rules/form", data=form | fields, headers={"HX-Request": "true"})


@pytest.fixture(scope="module")
def manager(stack):
    return stack.user("revenue")


@pytest.fixture(scope="module")
def console(stack, manager):
    with signed_in(stack.url, manager) as browser:
        yield browser


@pytest.mark.parametrize("text", [AWKWARD, None], ids=["its own rules", "the default rules"])
def test_the_form_gives_back_the_rules_that_it_was_given(console, manager, hotel, text):
    if text:
        manager.client.arr.put_rules(hotel, text)

    assert post(console, form := form_of(console, hotel), action="put").status_code == 204

    live = manager.client.arr.rules(hotel)
    assert (live.property, parse_rules(live.text)) == (hotel, parse_rules(text or default_rules()))
    assert post(console, form, action="put", default_channel="Stale").status_code == 409


@pytest.mark.parametrize(
    "text", ["zero: [{}]", 'zero: [{reason: "a\\nb"}]', f"prices: [{'{amount: 1},' * 200}]"]
)
def test_rules_that_the_form_would_change_are_left_to_yaml(text):
    assert RuleDraft.of(parse_rules(text)) is None


def test_rules_are_written_as_the_manual_writes_them():
    written = as_yaml(content_of(parse_rules("prices: [{commission: 0.185, from: 2026-03-01}]")))

    assert (
        written == "default_channel: Direct\nprices:\n  - {from: 2026-03-01, commission: 18.5%}\n"
    )


def test_a_mistake_is_shown_at_its_field(console, hotel):
    form = form_of(console, hotel) | {"action": "put"}
    for fields, cause in [
        ({"prices.0.commission": "0.18"}, "write 18%, or 0.18%"),
        ({"prices.0.commission": "180"}, "from 0 to 100"),
        ({"prices.0.amount": "9", "prices.0.commission": "18"}, "not both"),
        ({"prices.0.channel": "Ctirp"}, "did you mean Ctrip?"),
        ({"zero.0.channel": ""}, "fill in this row"),
        ({"new_commission": "18", "new_channel": ""}, "choose one"),
        ({"default_channel": "甲、乙", "new_commission": "8", "new_channel": "甲、乙"}, "rename"),
        ({"default_channel": "C*", "new_commission": "8", "new_channel": "C*"}, "rename"),
    ]:
        [error] = lxml.html.fromstring(post(console, form, **fields).text).xpath("//*[@data-field]")

        assert (error.get("data-field"), cause in error.text_content()) == ([*fields][-1], True)


def test_a_new_commission_changes_only_its_channels_general_price_from_its_day():
    random, days = Random(3), [date(2026, 3, day) for day in range(1, 6)]

    def price_rule():
        first, last = sorted(random.choices([date.min, *days, date.max], k=2))
        price = random.choice([{"amount": 9}, {"commission": "15%"}, {}])
        room_type = random.choice([[], [], ["SU"]])
        channel = random.choice([[], ["a"], ["B"], ["A", "B"], ["*"]])
        return {"channel": channel, "room_type": room_type, "from": first, "to": last, **price}

    def price(rule):
        return (rule.amount, rule.commission) if rule else (None, None)

    for _ in range(300):
        rules = RuleSet(prices=[price_rule() for _ in range(random.randrange(5))])
        since = random.choice([date.min, *days])
        changed = with_commission(rules, "A", "18%", since)

        for channel, room_type, day in product("AB", ["SU", "KNG"], days):
            room = SimpleNamespace(channel=channel, rate_code="", room_type=room_type, arrival=day)
            was = first_match(room, rules.prices)
            stays = channel != "A" or day < since or (was and (was.amount or was.room_type))
            expected = price(was) if stays else (None, Decimal("0.18"))
            assert price(first_match(room, changed.prices)) == expected, (rules, since)


@pytest.mark.long
def test_a_manager_changes_a_commission_and_has_the_month_recomputed(stack, tab, hotel):
    manager = stack.user(f"revenue:{hotel}")
    arr, days = manager.client.arr, [date(2026, 3, day) for day in (1, 2, 3)]
    arr.put_rules(hotel, RULES)
    for rate, dates in (("1000", days), ("2000", days[1:2])):  # the second file is a correction
        rows = [row(rate, arrival=d, RATE_CODE="RACK", COMPANY_NAME="Booking.com") for d in dates]
        manager.http.post("/arr/jobs?wait=60", content=export(rows, hotel)).raise_for_status()
    page = tab(manager, viewport={"width": 375, "height": 700})

    page.goto("/console/rules")
    page.locator("[name=new_channel]").select_option(label="Booking.com · 15%")
    page.get_by_label("New commission, %").fill("18")
    press(page, "See the effect")
    expect(page.locator(".result")).to_contain_text("3,400.00 → 3,280.00")
    assert arr.rules(hotel).version_no == 1
    press(page, "Put live")
    page.wait_for_url("**done=live**")
    month = page.context.new_page()
    month.goto("/console/days")
    expect(month.locator(".calendar .outdated")).to_have_count(3)
    press(page, "Process these days again")
    expect(page.locator("main")).to_contain_text("Done.")

    assert [arr.day(hotel, day).totals[0].revenue for day in days] == [820, 1640, 820]
    month.reload()
    expect(month.locator("main")).to_contain_text("Rules, version 2 Current")
    expect(month.locator(".outdated")).to_have_count(0)


@pytest.mark.long
def test_rows_are_added_moved_and_removed(stack, tab, hotel):
    manager = stack.user(f"revenue:{hotel}")
    manager.client.arr.put_rules(hotel, "prices: [{room_type: SU, amount: 9}, {commission: 5%}]")
    page = tab(manager)
    page.goto("/console/rules")

    press(page, "Add a price rule")
    page.locator("[name='prices.2.rate_code']").fill("A，B")
    page.locator("[name='prices.2.commission']").fill("１８")
    page.get_by_role("group", name="Rule 3").get_by_label("Move up").click()
    expect(page.locator("[name='prices.1.rate_code']")).to_have_value("A，B")
    page.get_by_role("group", name="Rule 1").get_by_label("Remove").click()
    expect(page.locator("#rules-prices .rule")).to_have_count(2)
    press(page, "Put live")
    page.wait_for_url("**done=live**")

    assert parse_rules(manager.client.arr.rules(hotel).text) == parse_rules(
        "prices: [{rate_code: [A, B], commission: 0.18}, {commission: 0.05}]"
    )
