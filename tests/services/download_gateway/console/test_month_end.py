from datetime import date

import lxml.html
import pytest

from counterfoil_contracts.arr_ingest.properties import KnownProperty
from download_gateway.console.pages.month_end import month_to_close
from tests.support import history_forecast as hf
from tests.support.console import signed_in
from tests.support.opera import DAY, export, row

RULES = """
channels: [{name: "<b>Agency</b>", companies: [agency]}]
prices: [{channel: "<b>*", commission: 0.1}]
"""


def test_a_manager_sees_the_month_and_gets_its_files(stack, hotel):
    user = stack.user(f"revenue:{hotel}")
    user.client.arr.put_rules(hotel, RULES)
    rows = [row("1000", COMPANY_NAME="T- Agency"), row("300")]
    user.http.post("/arr/jobs", params={"wait": 60}, content=export(rows, hotel))
    hf.put_profile(user, hotel)
    hf.send(user, hotel, history=[hf.night(DAY, 30, "6000", 40)])
    last_year = DAY.replace(year=DAY.year - 1)
    hf.send(user, hotel, history=[hf.night(last_year, 20, "3000", 40)])

    with signed_in(stack.url, user) as browser:
        page = lxml.html.fromstring(browser.get("/console/month-end").text)
        links = []
        for form in page.xpath("//main//form[@method='post']"):
            made = browser.post(form.get("action"), data=dict(form.fields) | {"file_language": ""})
            links += lxml.html.fromstring(made.text).xpath("//a[@class='button']/@href")
        downloads = [browser.get(link) for link in links]

    shown = " ".join(page.text_content().split())
    assert "Not complete" in shown
    assert "75.00% vs last year +25.00 points" in shown
    assert page.xpath("//select[@name='channel']/option/text()") == ["<b>Agency</b>"]
    assert [cell.text for cell in page.xpath("//tr[@class='total']/td")][:3] == [
        "1,200.00",
        "100.00",
        "1,300.00",
    ]
    assert [response.content[:2] for response in downloads] == [b"PK", b"PK"]


@pytest.mark.parametrize(
    ("first_day", "last_day", "month"),
    [
        (date(2026, 1, 5), date(2026, 4, 9), 3),
        (date(2026, 4, 2), date(2026, 4, 9), 4),
        (date(2026, 1, 5), date(2026, 2, 9), 2),
        (None, None, 3),
    ],
)
def test_the_page_opens_on_the_last_ended_month_that_has_arrivals(first_day, last_day, month):
    nights = {"first_night": date(2025, 1, 1), "last_night": date(2026, 7, 1)}
    hotel = KnownProperty.model_construct(first_day=first_day, last_day=last_day, **nights)

    assert month_to_close(hotel, today=date(2026, 4, 10)) == date(2026, month, 1)
