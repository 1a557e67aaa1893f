from datetime import date, timedelta

import pytest

from counterfoil_contracts.refusals import InvalidRequest, NotFound
from tests.support.opera import export, moved, row

FIRST, LAST = date(2026, 3, 1), date(2026, 3, 31)
DAYS = [FIRST + timedelta(n) for n in range(7)]
COMMISSION = "prices: [{commission: 10%}]"
NEEDS_A_PRICE = "channels: [{name: Crew, rate_codes: CREW, require_price: true}]"


@pytest.fixture
def ranges(manager):
    return manager.client.reprocessing


def revenue_by_day(arr, hotel):
    return [group.revenue for group in arr.period(hotel, FIRST, LAST, by="business_date").groups]


def test_each_day_is_processed_from_its_current_source(send, arr, ranges, hotel):
    before, plain, corrected, restored, erased, done, also_plain = DAYS
    send([row("100", arrival=day) for day in DAYS])
    send([row("200", arrival=corrected)])
    send([row("300", arrival=restored)])
    arr.restore(hotel, restored, 1)
    arr.erase(hotel, erased)
    arr.put_rules(hotel, COMMISSION)
    arr.reprocess(hotel, done)

    run = ranges.start(hotel, plain, LAST)

    days = {day.business_date: day for day in run.days}
    assert run.status == "completed"
    assert [day.status for day in run.days] == [
        *["processed"] * 3,
        *["erased", "up_to_date", "processed"],
    ]
    assert revenue_by_day(arr, hotel) == [100, 90, 180, 90, 90, 90]
    assert days[plain].job_id == days[restored].job_id == days[also_plain].job_id
    assert arr.job(days[plain].job_id).notices == ()
    assert arr.day(hotel, also_plain).report
    under = ranges.day_rules(hotel, before, plain).days
    assert [(day.rules.property, day.outdated) for day in under] == [
        ("default", True),
        (hotel, False),
    ]
    assert {day.job_id for day in ranges.start(hotel, plain, LAST).days} == {None}


def test_a_day_that_fails_is_named_and_the_rest_of_its_file_goes_on(send, arr, ranges, hotel):
    send([row(arrival=DAYS[0]), row(arrival=DAYS[1], RATE_CODE="CREW"), row(arrival=DAYS[3])])
    arr.put_rules(hotel, NEEDS_A_PRICE)

    trial = ranges.try_rules(hotel, NEEDS_A_PRICE, FIRST, LAST)
    run = ranges.start(hotel, FIRST, LAST)

    assert run.status == "failed"
    assert [day.status for day in run.days] == ["processed", "failed", "processed", "processed"]
    assert "the channel Crew requires a price" in run.days[1].error.detail
    assert [(day.business_date, day.error) for day in trial.failing_days] == [
        (DAYS[1], run.days[1].error)
    ]


def test_a_trial_on_a_period_gives_the_figures_that_it_then_has(send, arr, ranges, hotel):
    send([booking := row("100", arrival=DAYS[0]), row("33.33", arrival=DAYS[0], nights=3)])
    send([moved(booking, DAYS[1])])
    rules = "prices: [{commission: 18%}, {room_type: SU, amount: 5}]"
    was = arr.period(hotel, FIRST, LAST).totals[0]

    trial = ranges.try_rules(hotel, rules, FIRST, LAST)
    live = arr.put_rules(hotel, rules)
    ranges.start(hotel, FIRST, LAST)

    now, total = arr.period(hotel, FIRST, LAST).totals[0], trial.figures[-1]
    assert dict(total.before).items() <= dict(was).items()
    assert dict(total.after).items() <= dict(now).items()
    assert (total.channel, str(now.revenue)) == (None, "163.99")
    assert [warning.code for warning in trial.warnings] == ["hidden_rule"]
    assert trial.warnings == live.warnings == arr.try_rules(hotel, rules, DAYS[0]).warnings


def test_a_range_is_only_for_the_hotels_own_accounts(stack, send, ranges, hotel):
    send([row()])
    run = ranges.start(hotel, FIRST, LAST)
    other = stack.user("revenue:ELSEWHERE").client.reprocessing

    for ask in (
        lambda: other.get(run.id),
        lambda: other.start(hotel, FIRST, LAST),
        lambda: other.day_rules(hotel, FIRST, LAST),
        lambda: other.try_rules(hotel, COMMISSION, FIRST, LAST),
    ):
        with pytest.raises(NotFound, match="You have no"):
            ask()
    with pytest.raises(NotFound, match="has no arrivals"):
        ranges.start(hotel, LAST, LAST)
    with pytest.raises(InvalidRequest, match="runs forwards"):
        ranges.start(hotel, LAST, FIRST)


@pytest.mark.long
def test_the_command_follows_a_range_of_daily_files(stack, send, arr, manager, hotel):
    for day in DAYS[:5]:
        send([row(arrival=day)])
    for day in DAYS[5:]:
        send(export([]), property=hotel, business_date=day.isoformat())
    arr.put_rules(hotel, COMMISSION)

    outdated = stack.run("rules", "days", hotel, FIRST, LAST, key=manager.key).stdout
    shown = stack.run("versions", "reprocess", hotel, FIRST, LAST, key=manager.key).stdout

    assert outdated.count("outdated") == shown.count("processed") == len(DAYS)
    assert revenue_by_day(arr, hotel) == [90] * 5
