"""The morning flash of simulated hotels, checked against their books of reservations."""

from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import lxml.html
import pytest

from counterfoil import synthetic
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from counterfoil_contracts.refusals import NotFound
from tests.support.console import signed_in
from tests.support.names import random_code
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

DAY = date(2026, 3, 18)
MONTH = DAY.replace(day=1)


def day(offset):
    return DAY + timedelta(offset)


def booked(hotel, first, last, as_of):
    """Room nights and revenue, straight from the simulated book."""
    rates = [
        booking.rate
        for booking in hotel.stays(first, last)
        if booking.holds_room(as_of)
        for night in booking.nights()
        if first <= night <= last
    ]
    return len(rates), sum(rates)


def sums(figures):
    return figures.rooms_occupied, figures.room_revenue


def periods(owner):
    return {period.name: period for period in owner.periods}


def codes(notices):
    return [notice.code for notice in notices]


class Hotels:
    def __init__(self, stack):
        self.stack, self.client = stack, stack.admin.client

    def new(self, *, profile=True, **changes):
        code = f"H{random_code().upper()}"
        changes = {"property": code, "rooms": 20, "names": ()} | changes
        hotel = synthetic.demo_hotels()[0].model_copy(update=changes)
        if profile:
            self.client.hotels.put_profile(
                code, names=hotel.names, currency=hotel.currency, time_zone=hotel.time_zone
            )
        return hotel

    def send(self, content, **params):
        job = self.stack.admin.http.post("/arr/jobs", params=params | {"wait": 60}, content=content)
        assert job.json()["status"] == "completed", job.text

    def snapshot(self, hotel, as_of, before=1, after=100):
        first, last = as_of - timedelta(before), as_of + timedelta(after)
        report = synthetic.history_forecast_xml(hotel, first, last, as_of)
        self.send(report, property=hotel.property, as_of=str(as_of))

    def reader_of(self, *hotels):
        return self.stack.user(*(f"revenue:{hotel.property}" for hotel in hotels))

    def flash(self, hotel, on=DAY):
        return self.client.flash.get([hotel.property], day=on).hotels[0]


@pytest.fixture(scope="module")
def hotels(stack):
    return Hotels(stack)


@pytest.fixture(scope="module")
def group(hotels):
    """`whole` has every file, `late` has none since two days ago, and `bare` has only arrivals."""
    whole = hotels.new(names=(f"<b>{random_code()}</b>",))
    late, bare = hotels.new(), hotels.new(profile=False)
    for as_of, before in ((DAY, 31), (day(-1), 1), (day(-7), 1), (day(-364), 31)):
        hotels.snapshot(whole, as_of, before)
    hotels.client.hotels.put_budget(whole.property, synthetic.budget_csv(whole, DAY, DAY))
    hotels.snapshot(late, day(-2), 31)
    hotels.send(synthetic.arrivals_xml(bare, day(-2), day(-1), DAY))
    return SimpleNamespace(
        whole=whole, late=late, bare=bare, manager=hotels.reader_of(whole, late, bare)
    )


def test_each_figure_is_that_of_the_book(hotels, group):
    hotel = group.whole
    flash = hotels.flash(hotel)
    night, month, ahead = (periods(flash)[n] for n in ("last_night", "month_to_date", "next_90"))

    assert flash.warnings == flash.notes == ()
    assert sums(night.figures) == booked(hotel, day(-1), day(-1), DAY)
    assert night.figures.occupancy == night.figures.rooms_occupied * 5
    assert sums(night.comparisons["last_year"].compared) == booked(hotel, day(-365), day(-365), DAY)
    assert sums(month.figures) == booked(hotel, MONTH, day(-1), DAY)
    last_year = booked(hotel, date(2025, 3, 1), date(2025, 3, 17), DAY)
    assert sums(month.comparisons["last_year"].compared) == last_year
    budget = Decimal(synthetic.budget_csv(hotel, DAY, DAY).decode().rpartition(",")[2])
    to_date = (budget * 17 / 31).quantize(Decimal("0.01"), ROUND_HALF_UP)
    assert month.comparisons["budget"].compared.room_revenue == to_date
    assert sums(ahead.figures) == booked(hotel, DAY, day(89), DAY)
    for name, earlier in (("pickup_1", day(-1)), ("pickup_7", day(-7))):
        assert sums(ahead.comparisons[name].compared) == booked(hotel, DAY, day(89), earlier)
    pace = booked(hotel, day(-364), day(89 - 364), day(-364))
    assert sums(ahead.comparisons["pace"].compared) == pace


def test_a_past_day_has_the_books_as_they_stood_and_names_the_earlier_books(hotels, group):
    ahead = periods(hotels.flash(group.whole, day(-1)))["next_30"]

    assert sums(ahead.figures) == booked(group.whole, day(-1), day(28), day(-1))
    assert ahead.comparisons["pickup_1"].as_of == day(-7)
    assert "pickup_7" not in ahead.comparisons


def test_a_late_file_leaves_out_the_nights_that_are_still_a_forecast(hotels, group):
    flash = hotels.flash(group.late)
    month = periods(flash)["month_to_date"]

    assert codes(flash.warnings) == ["file_missing", "history_missing"]
    assert "last_night" not in periods(flash)
    assert (month.days_counted, month.days) == (15, 17)
    assert sums(month.figures) == booked(group.late, MONTH, day(-3), DAY)
    ahead = periods(flash)["next_30"]
    assert (ahead.old_books, ahead.comparisons) == (day(-2), {})
    assert codes(flash.notes) == ["no_budget", "no_last_year"]


def test_a_short_file_is_current_only_for_the_nights_that_it_has(hotels):
    hotel = hotels.new()
    hotels.snapshot(hotel, day(-7), after=40)
    hotels.snapshot(hotel, DAY, after=35)
    hotels.snapshot(hotel, day(-9), after=100)

    flash = hotels.flash(hotel)

    assert codes(flash.warnings) == ["history_missing", "books_old"]
    month, near, far = (periods(flash)[name] for name in ("month_to_date", "next_30", "next_90"))
    assert month.days_counted == 3
    history = [booked(hotel, day(n), day(n), DAY)[0] for n in (-10, -8, -1)]
    assert month.figures.rooms_occupied == sum(history)
    assert (near.old_books, near.comparisons["pickup_7"].as_of) == (None, day(-7))
    assert (far.old_books, far.comparisons) == (day(-9), {})


def test_a_pickup_leaves_out_the_nights_that_only_an_older_file_has(hotels):
    hotel = hotels.new()
    for as_of, after in ((day(-60), 200), (day(-7), 46), (DAY, 100)):
        hotels.snapshot(hotel, as_of, after=after)

    flash = hotels.flash(hotel)

    pickup = periods(flash)["next_90"].comparisons["pickup_7"]
    now, before = (booked(hotel, DAY, day(39), as_of)[0] for as_of in (DAY, day(-7)))
    assert (pickup.as_of, pickup.days_counted) == (day(-7), 40)
    assert pickup.change.rooms_occupied == now - before
    assert max(each.night for each in flash.nights if each.before_pickup is not None) == day(39)


def test_last_years_books_are_not_shown_as_last_years_result(hotels, group):
    month = periods(hotels.flash(group.whole))["month"].comparisons["last_year"]

    assert month.days_counted == 18  # last year's only file is of 19 March
    assert sums(month.compared) == booked(group.whole, date(2025, 3, 1), date(2025, 3, 18), DAY)


def test_the_figures_query_warns_when_last_year_is_only_a_forecast(stack, group):
    def warned(compare):
        asked = {"property": group.whole.property, "metric": "adr", "compare": compare}
        asked |= {"from": str(day(5)), "to": str(day(5)), "as_of": str(DAY)}
        warnings = stack.admin.http.get("/arr/figures", params=asked).json()["warnings"]
        return [each["values"] for each in warnings if each["code"] == "past_forecast"]

    assert warned("last_year") == [[f"{group.whole.property} 2025-03-23"]]
    assert warned("pace") == []


def test_a_hotel_with_only_arrivals_gets_those(hotels, group):
    flash = hotels.flash(group.bare)
    arrived = [b for b in group.bare.bookings(day(-1), day(-1)) if b.holds_room(DAY) and b.rate]

    assert codes(flash.warnings) == ["no_history_forecast", "arrivals_missing"]
    assert periods(flash)["arrivals_yesterday"].figures.rooms_sold == len(arrived)
    assert periods(flash)["arrivals_month_to_date"].days_counted == 2


def test_a_total_counts_only_the_hotels_that_are_whole_and_says_so(hotels, group):
    [total] = group.manager.client.flash.get(day=DAY).totals

    assert len(total.properties) == 3
    assert set(total.counted.values()) == {(group.whole.property,)}
    assert (
        periods(total)["next_30"].figures == periods(hotels.flash(group.whole))["next_30"].figures
    )


def test_each_hotel_has_its_own_today(hotels):
    zones = ("Pacific/Kiritimati", "Pacific/Pago_Pago")  # 25 hours apart
    east, west = (hotels.new(time_zone=zone) for zone in zones)

    days = {h.property: h.day for h in hotels.reader_of(east, west).client.flash.get().hotels}

    assert days[east.property] > days[west.property]
    assert datetime.now(ZoneInfo(zones[0])).date() - days[east.property] <= timedelta(1)


def test_an_account_for_one_hotel_sees_no_other(stack, hotels, group):
    user = hotels.reader_of(group.late)

    with pytest.raises(NotFound):
        user.client.flash.get([group.whole.property])
    with signed_in(stack.url, user) as browser:
        shown = [browser.get(f"/console/{page}").text for page in ("overview", f"flash?day={DAY}")]
    shown.append(user.http.get("/arr/flash", params={"day": str(DAY)}).text)
    assert all(group.late.property in text and group.whole.property not in text for text in shown)


def test_the_page_and_its_download_show_the_same_flash(stack, group):
    def flash_in(response):
        cards = lxml.html.fromstring(response.text).xpath("//*[contains(@class, 'flash ')]")
        return [card.text_content() for card in cards]

    with signed_in(stack.url, group.manager) as browser:
        browser.headers["Accept-Language"] = "zh-CN"
        page = browser.get("/console/flash", params={"day": str(DAY), "property": ""})
        file = browser.post("/console/flash", data={"day": str(DAY)}, follow_redirects=True)
        assert browser.get("/console/flash?day=0001-01-01").status_code == 422

    assert "attachment" in file.headers["content-disposition"]
    assert flash_in(page) == flash_in(file)
    text = "".join(flash_in(page))
    assert group.whole.names[0] in text
    assert "昨夜" in text
    assert "（估算）" in text


def test_the_command_prints_it_or_saves_it(stack, group, tmp_path):
    printed = stack.run("flash", "--day", DAY, key=group.manager.key).stdout
    stack.run("flash", group.late.property, "--day", DAY, "-o", tmp_path)

    assert "The History and Forecast of Mar 18, 2026 is missing." in printed
    assert "Month to date (15 of 17 days)" in printed
    assert "<svg" in (tmp_path / f"Morning flash {group.late.property} {DAY}.html").read_text()


def test_erasing_a_day_withdraws_a_flash_that_shows_it(stack, hotels):
    hotel = hotels.new(profile=False)
    hotels.send(synthetic.arrivals_xml(hotel, day(-1), day(-1), DAY))
    link = hotels.client.flash.save([hotel.property], day=DAY).file.download_url
    assert stack.admin.get(link).status_code == 200

    hotels.client.arr.erase(hotel.property, day(-1))

    assert stack.admin.get(link).status_code == 410


def run_task(stack, account, role):
    admin, plan = stack.admin.client, {"cron": "0 0 29 2 *", "routine": "morning_flash"}
    task = admin.tasks.create(TaskPlan(name="A", account_id=account.id, notify_role=role, **plan))
    return admin.assistant.ask(source="schedule", task_id=task.id, context={"today": str(DAY)})


def test_a_task_sends_a_role_the_flash_of_its_own_hotel(stack, hotels, group):
    reader, other = hotels.reader_of(group.whole), hotels.reader_of(group.late)

    run_task(stack, group.manager, f"revenue:{group.whole.property}")

    [told] = eventually(lambda: reader.http.get("/inbox").json()["items"])
    rooms, _ = booked(group.whole, day(-1), day(-1), DAY)
    assert f"Last night: Occupancy {rooms * 5}.00%" in told["body"]
    assert (
        group.late.property not in told["body"] + reader.get(told["link"]).raise_for_status().text
    )
    assert other.get(told["link"]).status_code == 404


def test_a_task_follows_the_files_of_its_roles_hotel_only(stack, hotels):
    own, other = hotels.new(), hotels.new()
    account, reader = hotels.reader_of(own, other), hotels.reader_of(own)
    plan = {"event": "snapshot.committed", "notify_role": f"revenue:{own.property}"}
    hotels.client.tasks.create(
        TaskPlan(name="A", account_id=account.id, routine="morning_flash", **plan)
    )

    for hotel in (other, own):
        hotels.snapshot(hotel, DAY, after=1)

    eventually(lambda: [r.status for r in account.client.assistant.runs()] == ["succeeded"] * 2)
    [told] = eventually(lambda: reader.http.get("/inbox").json()["items"])
    assert told["body"].startswith(own.property)


def test_a_task_sends_no_figures_to_a_role_that_may_not_read_them(stack, group):
    role = f"r{random_code()}"
    stack.admin.http.post("/roles", json={"name": role}).raise_for_status()

    run = run_task(stack, group.manager, role)

    assert (run.status, run.result.files) == ("failed", ())
    assert "may not read" in run.result.answer


def test_an_empty_console_says_how_to_begin(stack, hotel):
    with signed_in(stack.url, stack.user(f"revenue:{hotel}")) as browser:
        for page in ("overview", "flash"):
            assert "Give your hotel a profile" in browser.get(f"/console/{page}").text
