import lxml.html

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
