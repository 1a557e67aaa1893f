"""The month workbook and the commission statement, through the API."""

import io
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pytest

from counterfoil_contracts.arr_ingest.month_end import NothingToReport, UnknownChannel
from counterfoil_contracts.refusals import NotFound
from tests.support import history_forecast as hf
from tests.support.names import random_code
from tests.support.opera import export, moved, row, sharer

RULES = """
exclude_statuses: [CXL]
channels:
  - {name: Ctrip, companies: [ctrip]}
  - {name: "=Tours/Groups", rate_codes: [TOUR]}
prices:
  - {channel: Ctrip, rate_code: NET, amount: 70}
  - {channel: Ctrip, commission: 0.125}
  - {rate_code: TOUR, amount: 50}
zero: [{rate_code: SITE, reason: a favour to the owner}]
"""
CTRIP = {"COMPANY_NAME": "T- Ctrip"}


def march(day):
    return date(2026, 3, day)


def send(user, hotel, rows):
    job = user.http.post("/arr/jobs", params={"wait": 60}, content=export(rows, hotel)).json()
    assert job["status"] == "completed", job


@pytest.fixture(scope="module")
def month(stack):
    """27 February to 3 March, and 31 March. The days between are missing."""
    hotel = f"H{random_code().upper()}"
    user = stack.user(f"revenue:{hotel}")
    user.client.arr.put_rules(hotel, RULES)
    mover = row("500", arrival=march(1), SHORT_RESV_STATUS="GTD", CONFIRMATION_NO="MOVED")
    send(
        user,
        hotel,
        [
            row("200", arrival=date(2026, 2, 27), nights=4, CONFIRMATION_NO="FEB", **CTRIP),
            mover,
            sharer("100", arrival=march(1), nights=1, CONFIRMATION_NO="SHARED", **CTRIP),
            sharer("60", arrival=march(1), nights=3, **CTRIP),
            row("100", arrival=march(2), RATE_CODE="NET", CONFIRMATION_NO="AGREED", **CTRIP),
            row("100", arrival=march(2), RATE_CODE="SITE", CONFIRMATION_NO="FREE", **CTRIP),
            row("80", arrival=march(2), CURRENCY_CODE="USD", CONFIRMATION_NO="USD", **CTRIP),
            row("900", arrival=march(2), SHORT_RESV_STATUS="CXL", **CTRIP),
            row("90", arrival=march(2), RATE_CODE="TOUR", FULL_NAME="=1+1"),
        ],
    )
    send(user, hotel, [moved(mover, march(3), SHORT_RESV_STATUS="CKIN")])
    send(user, hotel, [row("400", arrival=march(31), nights=3, CONFIRMATION_NO="APRIL", **CTRIP)])
    return SimpleNamespace(hotel=hotel, user=user, api=user.client.month_end)


def opened(user, file):
    response = user.http.get(file.download_url.removeprefix("/api/v1")).raise_for_status()
    return openpyxl.load_workbook(io.BytesIO(response.content))


def table(sheet, first_label):
    """The rows under the header that begins with `first_label`, up to an empty one."""
    rows = list(sheet.values)
    top = next(n for n, cells in enumerate(rows) if cells[0] == first_label)
    end = next((n for n in range(top, len(rows)) if not rows[n][0]), len(rows))
    labels = [str(label).replace("\n", " ") for label in rows[top]]
    return [dict(zip(labels, cells, strict=True)) for cells in rows[top + 1 : end]]


def words(*sheets):
    return "\n".join(str(cell) for sheet in sheets for cells in sheet.values for cell in cells)


@pytest.mark.parametrize(
    ("basis", "ctrip_gross"), [("arrival", 1580), ("stay", 1180), ("departure", 1180)]
)
def test_the_bookings_add_up_to_the_summary_and_to_the_figures(month, basis, ctrip_gross):
    book = opened(
        month.user, month.api.workbook(month.hotel, "2026-03", basis=basis, language="en")
    )
    labels = {
        "room_nights": "Room nights",
        "opera_revenue": "Gross (estimate)",
        "commission": "Commission (estimate)",
        "revenue": "Net (estimate)",
    }
    asked = {"property": month.hotel, "from": march(1), "to": march(31), "metric": [*labels]}
    figures = month.user.http.get("/arr/figures", params=asked | {"by": "channel", "basis": basis})

    summary = {(r["Channel"], r["Currency"]): r for r in table(book["Summary"], "Channel")}
    assert summary["Ctrip", "CNY"]["Gross (estimate)"] == ctrip_gross
    assert len(figures.json()["rows"]) == 4
    for stated in figures.json()["rows"]:
        bookings = table(book[stated["channel"].replace("/", " ")], "Confirmation")
        own = [each for each in bookings if each["Currency"] == stated["currency"]]
        for metric, label in labels.items():
            listed = sum(Decimal(str(each[label])) for each in own)
            in_summary = Decimal(str(summary[stated["channel"], stated["currency"]][label]))
            assert listed == in_summary == Decimal(stated[metric])
    assert [each["Confirmation"] for each in table(book["Direct"], "Confirmation")] == ["MOVED"]


def test_the_workbook_says_what_is_missing_and_what_each_day_rests_on(month):
    file = month.api.workbook(month.hotel, "2026-03")
    book = opened(month.user, file)

    assert book.sheetnames == [
        "Summary 汇总",
        "Ctrip",
        "Direct",
        "=Tours Groups",
        "Provenance 来源",
    ]
    top = words(book.worksheets[0]).partition("Channels")[0]
    assert "2026-03-04 – 2026-03-30" in top
    assert {"missing_days", "provisional"} <= {warning.code for warning in file.warnings}
    days = list(book.worksheets[-1].values)[4:]
    assert len(days) == 31
    assert days[0][2:4] == (1, "Provisional 暂定")
    assert days[0][4].startswith(f"{month.hotel}, version 1")
    assert days[3][3].startswith("Missing")
    cells = [cell for sheet in book for cells in sheet.iter_rows() for cell in cells]
    assert {cell.data_type for cell in cells if cell.value in ("=1+1", "=Tours/Groups")} == {"s"}
    assert not any(cell.data_type == "f" for cell in cells)


def test_a_statement_owes_only_what_a_commission_rule_gives(month):
    book = opened(month.user, month.api.statement(month.hotel, "2026-03", "ctrip", language="en"))

    amounts = ("Gross (estimate)", "Commission rate", "Commission (estimate)", "Price difference")
    assert [
        (each["Confirmation"], each["Check-out"].day, *map(each.get, amounts), each["Remarks"])
        for each in table(book["Bookings"], "Confirmation")
    ] == [
        ("FEB", 3, 800, 0.125, 100, 0, None),
        ("AGREED", 3, 100, None, 0, 30, "Agreed price"),
        ("FREE", 3, 0, None, 0, 0, "Not charged"),
        ("USD", 3, 80, 0.125, 10, 0, None),
        ("SHARED", 4, 280, 0.125, 35, 0, "Shared room"),
    ]
    totals = [each for each in table(book["Statement"], "Terms") if each["Terms"] == "Total"]
    assert [(t["Currency"], t["Commission (estimate)"], t["Net (estimate)"]) for t in totals] == [
        ("CNY", 135, 1015),
        ("USD", 10, 70),
    ]
    assert "first-night rate" in words(book["Statement"])
    assert "is not owed" in words(book["Statement"])


def test_a_statement_without_a_rate_does_not_say_that_nothing_is_owed(month):
    file = month.api.statement(month.hotel, "2026-03", "Direct", language="en")

    shown = words(opened(month.user, file)["Statement"])

    assert "can't be estimated without its rate" in shown
    assert "Estimated commission" not in shown


def test_a_statement_shows_nothing_but_its_channel(month):
    file = month.api.statement(month.hotel, "2026-03", "Ctrip")

    shown = words(*opened(month.user, file))

    assert {"missing_days", "earlier_days_missing"} <= {warning.code for warning in file.warnings}
    for private in ("Guest ", "*Guest", "Direct", "Tours", "MOVED", "favour"):
        assert private not in shown


def test_a_statement_warns_of_guests_who_have_not_come_or_not_left(stack, hotel):
    user, soon = stack.user("revenue"), datetime.now(UTC).date() + timedelta(3)
    arrival = soon - timedelta(5)
    coming = row(arrival=arrival, nights=5, SHORT_RESV_STATUS="GTD")
    send(user, hotel, [row(arrival=arrival, nights=5), coming])

    file = user.client.month_end.statement(hotel, f"{soon:%Y-%m}", "Direct")

    counts = {warning.code: warning.count for warning in file.warnings}
    assert counts.items() >= {"not_arrived": 1, "not_departed": 1, "no_commission_rate": 2}.items()
    assert "month_running" in counts


def test_what_cannot_be_made_is_refused_with_the_cause(month):
    with pytest.raises(UnknownChannel) as refused:
        month.api.statement(month.hotel, "2026-03", "Ctrp")
    assert refused.value.members["channels"] == ["=Tours/Groups", "Ctrip", "Direct"]
    with pytest.raises(NothingToReport, match="Direct"):
        month.api.statement(month.hotel, "2026-04", "direct")
    with pytest.raises(NothingToReport, match="2025-03"):
        month.api.workbook(month.hotel, "2025-03")
    assert month.user.http.get(f"/arr/months/{month.hotel}/2026-13").status_code == 422


def test_another_hotels_account_gets_nothing(stack, month):
    other = stack.user("revenue:ELSEWHERE")
    for file in (
        month.api.workbook(month.hotel, "2026-03"),
        month.api.statement(month.hotel, "2026-03", "Ctrip"),
    ):
        assert other.http.get(file.download_url.removeprefix("/api/v1")).status_code == 404
    api = other.client.month_end
    for ask, *more in ((api.summary,), (api.workbook,), (api.statement, "Nowhere")):
        with pytest.raises(NotFound):
            ask(month.hotel, "2026-03", *more)


@pytest.mark.long
def test_the_same_data_gives_the_same_file_until_one_of_its_days_is_erased(stack, hotel):
    user, eve = stack.user("revenue"), date(2026, 2, 28)
    send(user, hotel, [row(arrival=eve, nights=2), row(arrival=march(1))])
    api = user.client.month_end
    files = [
        api.workbook(hotel, "2026-03", basis="stay"),
        api.statement(hotel, "2026-03", "Direct"),
    ]
    assert api.statement(hotel, "2026-03", "direct") == files[1]

    user.client.arr.erase(hotel, eve)

    links = (file.download_url.removeprefix("/api/v1") for file in files)
    assert [user.http.get(link).status_code for link in links] == [410, 410]


@pytest.mark.long
def test_a_month_is_complete_with_all_its_days_and_says_if_its_rules_are_old(stack, hotel):
    user = stack.user("revenue")
    send(user, hotel, [row(arrival=date(2026, 2, day)) for day in (1, 28)])
    api = user.client.month_end
    assert (api.summary(hotel, "2026-02").complete, api.summary(hotel, "2026-02").warnings) == (
        True,
        (),
    )
    assert not api.summary(hotel, "2026-02", basis="departure").complete

    user.client.arr.put_rules(hotel, RULES)

    [warning] = api.summary(hotel, "2026-02").warnings
    assert (warning.code, warning.count) == ("earlier_rules", 28)


def test_the_summary_sets_the_nights_against_the_budget_and_last_year(stack, hotel):
    user = stack.user("revenue")
    hf.put_profile(user, hotel)
    hf.send(user, hotel, history=[hf.night(march(day), 30, "6000", 40) for day in (1, 2)])
    hf.send(user, hotel, history=[hf.night(date(2025, 3, 1), 20, "3000", 40)])
    budget = b"date,rooms,room_revenue\n2026-03-01,32,8000\n2026-03-02,32,8000\n"
    user.client.hotels.put_budget(hotel, budget)

    book = opened(user, user.client.month_end.workbook(hotel, "2026-03", language="en"))

    rows = [(cells[0], *cells[3:7]) for cells in book["Summary"].values]
    assert rows[-5:] == [
        ("This month", 60, 0.75, 12000, 200),
        ("Budget", 64, 0.8, 16000, 250),
        ("Change", -0.0625, "-5.00 points", -0.25, -0.2),
        ("Last year", 20, 0.5, 3000, 150),
        ("Change, same days", 0.5, "+25.00 points", 1, 0.3333),
    ]
    assert "lacks these nights: 2026-03-03 – 2026-03-31" in words(book["Summary"])


def test_a_yuan_hotels_rmb_is_listed_with_its_cny(stack, hotel):
    user = stack.user("revenue")
    user.client.hotels.put_profile(hotel, currency="CNY", time_zone="Asia/Shanghai")
    send(user, hotel, [row("100", CURRENCY_CODE="RMB"), row("200")])

    book = opened(user, user.client.month_end.statement(hotel, "2026-03", "Direct", language="en"))

    last = table(book["Statement"], "Terms")[-1]
    assert (last["Currency"], last["Gross (estimate)"]) == ("CNY", 300)
