from datetime import date

import pytest

from counterfoil_contracts.arr_ingest.rule_sets import InvalidRules, RulesChanged
from tests.support.opera import DAY, row

NEXT_DAY = date(2026, 3, 6)
COMMISSION = "prices: [{commission: 0.1}]"


def test_versions_can_be_compared_and_an_old_one_restored(send, arr, hotel):
    kept, changed, dropped = row(), row("200"), row("300")
    send([kept, changed, dropped])
    send([kept, changed | {"SHARE_AMOUNT": "250"}, added := row("50")])

    changes = arr.compare(hotel, DAY, 1)

    assert [(c.channel, c.before.revenue, c.after.revenue) for c in changes.figures] == [
        ("Direct", 600, 400),
        (None, 600, 400),
    ]
    assert {
        c.reservation_id: (c.before and c.before.price, c.after and c.after.price)
        for c in changes.rows
    } == {
        changed["RESV_NAME_ID"]: (200, 250),
        dropped["RESV_NAME_ID"]: (300, None),
        added["RESV_NAME_ID"]: (None, 50),
    }
    arr.restore(hotel, DAY, 1)
    assert [(v.version_no, v.current) for v in arr.versions(hotel, DAY)] == [(2, False), (1, True)]
    assert arr.day(hotel, DAY, version_no=2).totals[0].revenue == 400


@pytest.mark.parametrize(
    ("tag", "value", "field"),
    [
        ("ROOM_CATEGORY_LABEL", "TWN", "room_type"),
        ("RATE_CODE", "NET", "rate_code"),
        ("SHORT_RESV_STATUS", "CKOT", "status"),
        ("COMPANY_NAME", "C- Acme", "companies"),
        ("FULL_NAME", "Another Name", "guest_name"),
    ],
)
def test_a_comparison_names_a_change_that_moves_no_figure(send, arr, hotel, tag, value, field):
    send([kept := row(), booking := row()])
    send([booking | {tag: value}, kept])

    changes = arr.compare(hotel, DAY, 1)

    assert (changes.figures, [change.fields for change in changes.rows]) == ((), [(field,)])
    assert "Another Name" not in changes.model_dump_json()


def test_a_long_comparison_lists_first_the_rows_that_move_a_figure(
    stack, send, arr, manager, hotel
):
    send(rows := [row() for _ in range(202)])
    rows[-1]["SHARE_AMOUNT"] = "120"
    send([fields | {"ROOM_CATEGORY_LABEL": "TWN"} for fields in rows])

    changes = arr.compare(hotel, DAY, 1)

    assert (changes.row_count, len(changes.rows), changes.rows[0].after.price) == (202, 200, 120)
    shown = stack.run("versions", "compare", hotel, DAY, 1, key=manager.key).stdout
    assert "room type KNG → TWN" in shown


def test_a_rule_set_can_be_tried_and_then_applied_to_one_past_day(send, arr, hotel):
    first = send([row("100"), row(arrival=NEXT_DAY)])

    trial = arr.try_rules(hotel, COMMISSION, DAY)
    unpriced = arr.try_rules(hotel, "channels: [{name: A, origins: WEB, require_price: true}]", DAY)

    assert (trial.day.totals[0].arr, trial.changes.row_count) == (90, 1)
    assert unpriced.error.code == "unpriced_row"
    assert arr.rules(hotel).property == "default"
    assert str(arr.reprocess(hotel, DAY).job_id) == first["job_id"]

    live = arr.put_rules(hotel, COMMISSION)
    assert arr.day(hotel, DAY).totals[0].arr == 100
    assert [day.version_no for day in arr.reprocess(hotel, DAY).days] == [2]
    day = arr.day(hotel, DAY)
    assert (day.totals, day.rule_set_sha256) == (trial.day.totals, live.rule_set_sha256)
    assert arr.day(hotel, NEXT_DAY).version_no == 1


def test_rule_sets_are_kept_by_version_and_a_bad_one_changes_nothing(arr, hotel):
    arr.put_rules(hotel, "default_channel: A", replaces=0)
    arr.put_rules(hotel, "default_channel: B")

    with pytest.raises(InvalidRules, match="Line 1"):
        arr.put_rules(hotel, "default_chanel: C")
    with pytest.raises(RulesChanged):
        arr.put_rules(hotel, "default_channel: C", replaces=1)

    assert [version.version_no for version in arr.rule_versions(hotel)] == [2, 1]
    assert arr.rules(hotel, version_no=1).text == "default_channel: A"


def test_a_period_adds_up_current_versions_and_names_missing_days(send, arr, hotel):
    arr.put_rules(hotel, COMMISSION)
    send([row("999")])
    send([row("100", nights=3), row("50", COMP_HOUSE="C", RATE_CODE="NET")])
    send([row("200", arrival=date(2026, 3, 7), RATE_CODE="NET", SHORT_RESV_STATUS="GDR")])

    period = arr.period(hotel, date(2026, 3, 4), date(2026, 3, 7), by="rate_code")

    assert [(g.name, g.rooms, g.room_nights, str(g.arr)) for g in period.groups] == [
        ("BAR", 1, 3, "90.00"),
        ("NET", 2, 1, "180.00"),
    ]
    assert [(str(t.arr), str(t.opera_arr)) for t in period.totals] == [("112.50", "125.00")]
    assert period.missing_days == (date(2026, 3, 4), NEXT_DAY)
    assert [(day.version_no, day.provisional) for day in period.days] == [(2, False), (1, True)]
    for by, names in (
        ("channel", ["Direct"]),
        ("room_type", ["KNG"]),
        ("business_date", [str(DAY)]),
    ):
        assert [group.name for group in arr.period(hotel, DAY, DAY, by=by).groups] == names


def test_a_period_that_runs_backwards_is_refused(manager, hotel):
    assert manager.http.get(f"/arr/days/{hotel}?from=2026-03-05&to=2026-03-04").status_code == 422


def test_rows_say_why_they_were_left_out(send, arr, hotel):
    send([*(row() for _ in range(205)), row(SHORT_RESV_STATUS="CXL", CONFIRMATION_NO=hotel)])

    [found] = arr.reservations(number=hotel)

    assert (found.outcome, found.reason, found.detail) == ("excluded", "status", "CXL")
    assert found.origin_receipt.roles == (f"revenue:{hotel}",)
    sold = arr.reservations(property=hotel, business_date=DAY, outcomes=["sold"])
    assert [found.row_no for found in sold] == list(range(1, 206))


def test_lost_rooms_and_a_reservation_on_two_days_are_flagged(send, arr, hotel):
    def flags(day):
        return {warning.code for warning in arr.day(hotel, day).warnings}

    rows = [row() for _ in range(10)]
    send(rows)
    send(rows[:9])
    assert flags(DAY) == set()

    send(rows[:2])
    send([row(arrival=NEXT_DAY, RESV_NAME_ID=rows[0]["RESV_NAME_ID"])])
    assert (flags(DAY), flags(NEXT_DAY)) == ({"rooms_lost", "on_two_days"}, {"on_two_days"})

    send(rows[1:2])
    assert flags(DAY) == flags(NEXT_DAY) == set()


def test_a_market_code_is_kept_and_an_older_version_without_one_is_no_different(
    stack, send, arr, hotel
):
    booking = row(MARKET_CODE="COR", CONFIRMATION_NO=hotel)
    for fields in ({}, {"MARKET_CODE": "GRP"}):
        send([booking | fields])
    assert [found.market_code for found in arr.reservations(number=hotel)] == ["GRP"]
    assert [change.fields for change in arr.compare(hotel, DAY, 1).rows] == [("market_code",)]

    forget = "UPDATE facts SET market_code = NULL WHERE confirmation_no = %s RETURNING 1"
    stack.sql("arr-ingest", forget, hotel)
    assert [found.market_code for found in arr.reservations(number=hotel)] == [None]
    for fields in ({}, {"ADULTS": "2"}):
        send([booking | fields | {"VIP": "1"}])
    assert arr.compare(hotel, DAY, 2, 3).rows == ()
    assert [change.fields for change in arr.compare(hotel, DAY, 2).rows] == [("adults",)]
