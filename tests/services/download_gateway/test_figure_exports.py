import csv
import json
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from io import BytesIO, StringIO

import httpx
import lxml.html
import openpyxl
import pytest

from counterfoil_contracts.arr_ingest.figures import FiguresQuery, Filter
from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES
from tests.support import history_forecast as hf
from tests.support import opera
from tests.support.console import signed_in
from tests.support.names import random_code

FIRST, SECOND = date(2026, 3, 1), date(2026, 3, 2)
COMPANIES = [
    "=1+1",
    "@x",
    "-x",
    "+x",
    "a;=1+1",
    "{=1}",
    "$msgid",
    "https://example.com",
    "远山旅行社",
]


@pytest.fixture(scope="module")
def inn(stack):
    """A hotel's code, and its own account."""
    code = f"H{random_code().upper()}"
    owner = stack.user(f"revenue:{code}")
    hf.put_profile(owner, code)
    nights = [hf.night(FIRST, 80, "8000"), hf.night(SECOND, 25, "-50.5")]
    hf.send(owner, code, nights, [hf.night(SECOND + timedelta(n)) for n in range(20, 300)])
    rows = [opera.row("100.50", arrival=FIRST, COMPANY_NAME=name) for name in COMPANIES]
    owner.http.post("/arr/jobs?wait=60", content=opera.export(rows, code)).raise_for_status()
    return code, owner


@pytest.fixture
def get(inn):
    def get(query, user=inn[1], to=SECOND, **options):
        return user.http.get(f"/arr/figures?from={FIRST}&to={to}&{query}", **options)

    return get


def lines_of(response):
    assert response.content.startswith(b"\xef\xbb\xbf"), response.text
    return list(csv.DictReader(StringIO(response.content.decode("utf-8-sig"))))


def book_of(response):
    return openpyxl.load_workbook(BytesIO(response.raise_for_status().content))


def text_of(book):
    return " ".join(str(value) for sheet in book for row in sheet.values for value in row)


def test_parameters_repeat_and_empty_ones_are_ignored(get):
    blanks = "property=&basis=&as_of=&compare=&since=&format=&channel="
    found = get(f"metric=occupancy&metric=adr&by=day&by=weekday&exclude_weekday=Sunday&{blanks}")

    [row] = found.json()["rows"]
    assert (row["day"], row["occupancy"], row["adr"]) == ("2026-03-02", "25.00", "-2.02")
    assert "revpar" not in row


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("", "metric: choose rooms_occupied, "),
        ("metric=occ", "choose rooms_occupied, "),
        ("metric=adr&by=hour", "choose channel, "),
        ("metric=adr&format=pdf", "choose json, csv, or xlsx"),
        ("metric=adr&weekday=funday", "monday"),
        ("metric=adr&chanel=x", "exclude_channel"),
        ("metric=adr&basis=stay&basis=arrival", "query.basis"),
        ("metric=adr&by=channel&format=csv", "can't be split"),
    ],
)
def test_a_wrong_parameter_is_refused_with_what_is_allowed(get, query, said):
    refused = get(query)
    assert refused.status_code == 422
    assert said in refused.json()["detail"]


def test_a_key_works_as_a_password_after_a_challenge_but_never_in_the_url(stack, inn):
    url = f"{stack.url}/api/v1/arr/figures?metric=adr&from={FIRST}&to={FIRST}&format=csv"
    get = partial(httpx.get, trust_env=False)

    for refused in (get(url), get(f"{url}&key={inn[1].key}"), get(url, auth=("me", "wrong"))):
        assert (refused.status_code, refused.json()["code"]) == (401, "unauthenticated")
        assert refused.headers["www-authenticate"].startswith("Basic")
    assert lines_of(get(url, auth=("", inn[1].key)))[0]["adr"] == "100.00"


def test_csv_has_no_totals_keeps_negative_numbers_and_says_what_is_missing(get):
    lines = lines_of(get("metric=room_revenue&by=day&format=csv", to=date(2026, 3, 4)))

    assert [(line["day"], line["room_revenue"]) for line in lines] == [
        ("2026-03-01", "8000.00"),
        ("2026-03-02", "-50.50"),
    ]
    assert "Missing days: 2" in lines[0]["notes"]


def test_no_name_becomes_a_formula_or_a_link(get):
    lines = lines_of(get("metric=revenue&by=company&format=csv"))
    book = book_of(get("metric=revenue&by=company&exclude_company=%3D2&format=xlsx"))

    assert {line["company"] for line in lines} == {
        *("'=1+1", "'@x", "'-x", "'+x", "a;'=1+1"),
        *COMPANIES[5:],
    }
    assert "Net revenue (estimate)" in lines[0]["notes"]
    assert {cell.value for cell in book["Figures"]["A"][1:]} == set(COMPANIES)
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_a_workbook_has_typed_rows_by_themselves_and_then_totals_and_sources(get, inn):
    query = f"metric=occupancy&metric=room_revenue&by=day&format=xlsx&property={inn[0]}"
    book = book_of(get(query, to=date(2026, 3, 3), headers={"Accept-Language": "zh"}))
    rows, summary, sources = book

    assert [cell.value for cell in rows[1]][:4] == ["日期", "币种", "出租率", "客房收入"]
    assert rows.max_row == 3
    assert [(cell.value, cell.number_format) for cell in rows[3]][2:4] == [
        (0.25, "#,##0.00%"),
        (-50.5, "#,##0.00"),
    ]
    assert rows["A3"].value.date() == SECOND
    assert {("出租率", 0.525), ("客房收入", 7949.5)} <= {row[:2] for row in summary.values}
    assert "缺少2026年3月3日的历史与预测报表" in text_of([book.active])
    assert "snapshot:" in text_of([sources])


def test_a_comparison_has_its_own_columns(inn):
    query = FiguresQuery(
        metrics=("occupancy", "room_revenue"), first=SECOND, last=SECOND, compare="previous_period"
    )
    content = inn[1].client.hotels.figures_file(query, "csv").decode("utf-8-sig")

    [line] = csv.DictReader(StringIO(content))
    assert (line["occupancy_compared"], line["occupancy_change"]) == ("80.00", "-55.00")
    assert (line["room_revenue_change"], line["partial_change"]) == ("-8050.50", "False")
    assert line["room_revenue_change_percent"] == "-100.63"


@pytest.mark.long
def test_a_year_of_several_hotels_by_day_comes_whole_in_every_format(stack, get, hotel):
    codes = [f"{hotel}{number}" for number in range(4)]
    owner = stack.user(*(f"revenue:{code}" for code in codes))
    for code in codes:
        hf.put_profile(owner, code)
        hf.send(owner, code, forecast=[hf.night(FIRST + timedelta(n)) for n in range(366)])
    query = "metric=occupancy&metric=adr&metric=revpar&by=day&by=property&compare=last_year"
    as_json, as_csv, as_xlsx = (
        get(f"{query}&format={format}", owner, FIRST + timedelta(365))
        for format in ("json", "csv", "xlsx")
    )

    assert len(as_json.content) > MAX_MESSAGE_BYTES
    assert len(as_json.json()["rows"]) == len(lines_of(as_csv)) == 4 * 366
    assert book_of(as_xlsx)["Figures"].max_row == 1 + 4 * 366


def test_another_hotels_account_gets_nothing_in_any_format(stack, get, inn):
    stranger = stack.user(f"revenue:{inn[0]}B")
    for format in ("json", "csv", "xlsx"):
        query = f"metric=adr&by=property&format={format}"
        assert get(f"{query}&property={inn[0]}", stranger).status_code == 404
        everything = get(query, stranger)
        is_book = everything.content.startswith(b"PK")
        assert inn[0] not in (text_of(book_of(everything)) if is_book else everything.text)


def test_the_client_gives_typed_figures(inn):
    only = Filter(dimension="company", values=("远山旅行社", "@x"))
    query = FiguresQuery(
        metrics=("revenue",), first=FIRST, last=FIRST, by=("day",), filters=(only,)
    )

    [row] = inn[1].client.hotels.figures(query).rows

    assert (row.day, row.revenue) == (FIRST, Decimal("201.00"))


def test_the_command_prints_a_table_or_writes_a_file(stack, inn, tmp_path):
    period = "--from", str(FIRST), "--to", str(SECOND)
    run = partial(stack.run, "figures", *period, "--metric", "occupancy", key=inn[1].key)

    printed = run("--by", "weekday", "--metric", "room_revenue").stdout
    filtered = run("--exclude", "weekday=sunday", "--json").stdout
    run("--output", tmp_path / "march.xlsx")

    assert ["Total", "52.50%", "7,949.50"] in map(str.split, printed.splitlines())
    assert json.loads(filtered)["totals"][0]["occupancy"] == "25.00"
    assert openpyxl.load_workbook(tmp_path / "march.xlsx")["Figures"]["B2"].value == 0.525
    assert "revpar" in run("--metric", "occ", check=False).stderr


def test_the_page_opens_on_figures_and_keeps_its_form_when_a_query_is_refused(stack, inn):
    with signed_in(stack.url, inn[1]) as browser:
        page = lxml.html.fromstring(browser.get("/console/figures").text)
        [link] = page.xpath("//a[contains(@href, 'format=csv')]/@href")
        refused = browser.get(f"/console/figures?metric=adr&by=channel&from={FIRST}&to={FIRST}")

        assert "80.00%" in page.text_content()
        assert lines_of(browser.get(link))[0]["occupancy"] == "80.00"
    form = lxml.html.fromstring(refused.text)
    assert "can't be split" in form.text_content()
    assert form.xpath("//input[@name='metric'][@checked]/@value") == ["adr"]


def test_a_manager_adds_a_hotel_and_its_budget_in_the_console(stack, hotel):
    profile = {"property": hotel, "currency": "RMB", "time_zone": "Asia/Shanghai", "names": "湖畔"}
    sheet = {"file": ("budget.csv", b"Month,Rooms,Revenue\nJan,100,123456")}
    page = f"/console/hotels/{hotel}"
    with signed_in(stack.url, stack.user(f"revenue:{hotel}")) as browser:
        assert browser.post("/console/hotels", data=profile).status_code == 303
        assert "has a profile" in browser.post("/console/hotels", data=profile).text
        assert "has no year" in browser.post(f"{page}/budget", files=sheet).text
        browser.post(f"{page}/budget", files=sheet, data={"year": "2027"})
        assert "123,456.00" in browser.get(page).text
        assert "(CNY)" in text_of(book_of(browser.get(f"{page}/budget/download?by=day")))
        browser.post(f"{page}/budget/delete", data={"year": "2027"})
        assert "123,456.00" not in browser.get(page).text
