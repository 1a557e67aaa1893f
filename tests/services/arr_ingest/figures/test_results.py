"""Missing data, warnings and access. test_against_reference.py checks the arithmetic."""

from datetime import timedelta

import pytest

from counterfoil_contracts.arr_ingest.figures import FiguresUnavailable
from counterfoil_contracts.refusals import NotFound
from tests.support import history_forecast as hf
from tests.support.opera import DAY, row

NEXT, LATER = DAY + timedelta(1), DAY + timedelta(20)


def warnings_of(result):
    return {warning.code: warning.values for warning in result.warnings}


def test_a_day_with_an_export_has_zeros_and_any_other_has_nothing(send, figures, hotel):
    third, fourth = DAY + timedelta(2), DAY + timedelta(3)
    send([row("100", SHORT_RESV_STATUS="GDR"), row("70", arrival=third, CURRENCY_CODE="USD")])
    send([row("50", arrival=LATER)])

    result = figures("revenue", "arr", "occupancy", last=fourth, by=["day"])

    assert [(r.day, r.currency, r.revenue, r.arr, r.occupancy) for r in result.rows] == [
        (DAY, "CNY", 100, 100, None),
        (NEXT, "CNY", 0, None, None),
        (third, "USD", 70, 70, None),
    ]
    assert [(total.currency, total.revenue) for total in result.totals] == [
        ("CNY", 100),
        ("USD", 70),
    ]
    assert [(m.report, len(m.days)) for m in result.missing_days] == [
        ("arrivals", 1),
        ("history_forecast", 4),
    ]
    assert warnings_of(result) == {"estimate": (), "provisional": (f"{hotel} {DAY}",)}
    assert figures("revenue", first=fourth).totals == ()
    assert figures("revenue", first=fourth, by=["property"]).rows[0].revenue is None


def test_a_long_stay_is_found_and_the_days_before_are_missed(manager, send, figures, hotel):
    hf.put_profile(manager, hotel)
    send([row("100", nights=30, CURRENCY_CODE="RMB")])

    result = figures("revenue", first=LATER, basis="stay")

    assert [(total.currency, total.revenue) for total in result.totals] == [("CNY", 100)]
    assert [version.day for version in result.versions] == [DAY]
    before = f"{hotel} {LATER - timedelta(14)} – {LATER - timedelta(1)}"
    assert warnings_of(result)["earlier_days_missing"] == (before,)


def test_cancellations_have_a_channel_and_are_unknown_unless_exported(send, figures, hotel):
    cancelled = row(SHORT_RESV_STATUS="CXL", COMPANY_NAME="T- Agoda", CURRENCY_CODE="")
    send([row(), cancelled, cancelled])

    result = figures("rooms", "cancellations", "no_shows", by=["channel"])

    assert [(r.channel, r.currency, r.rooms, r.cancellations, r.no_shows) for r in result.rows] == [
        ("Agoda", "CNY", 0, 1, None),
        ("Direct", "CNY", 1, 0, None),
    ]
    assert warnings_of(result) == {"not_exported": (hotel,)}


def test_a_filter_that_can_find_nothing_says_so(stack, send, figures, hotel):
    version_id = send([row(COMPANY_NAME="T- Agoda\nC- Acme")])["days"][0]["daily_version_id"]
    stack.sql("arr-ingest", "UPDATE facts SET market_code = NULL WHERE version_id = %s", version_id)
    companies = [{"dimension": "company", "values": ["ACME", "agoda", "Akme"]}]

    result = figures("rooms", by=["company", "market_code"], filters=companies)

    assert [(r.company, r.market_code, r.rooms) for r in result.rows] == [("Agoda / Acme", None, 1)]
    assert warnings_of(result) == {
        "unknown_filter_value": ("Akme",),
        "no_market_codes": (f"{hotel} {DAY}",),
    }


def test_a_change_is_over_the_days_that_both_sides_have(manager, figures, hotel):
    hf.put_profile(manager, hotel)
    nights = [hf.night(DAY - timedelta(1), 40), hf.night(DAY, 7), hf.night(NEXT, 50)]
    hf.send(manager, hotel, nights, [hf.night(LATER, 20)])
    hf.send(manager, hotel, [], [hf.night(LATER, 25)], as_of=DAY + timedelta(9))
    manager.client.hotels.put_budget(hotel, b"month,rooms,room_revenue\n2026-03,310,62000\n")

    before = figures(
        "rooms_occupied", first=NEXT, last=NEXT + timedelta(1), compare="previous_period"
    )
    [total] = before.totals
    assert (total.rooms_occupied, total.compared.rooms_occupied) == (50, 47)
    assert (total.change.rooms_occupied, total.change_percent) == (10, {"rooms_occupied": 25})
    assert total.partial_change
    assert warnings_of(before) == {"unlike_coverage": (f"{hotel} {NEXT + timedelta(1)}",)}

    pickup = figures("rooms_occupied", first=LATER, compare="pickup")
    assert (pickup.totals[0].change.rooms_occupied, pickup.query.since) == (5, DAY + timedelta(8))
    assert warnings_of(pickup)["old_snapshot"] == (f"{hotel} {NEXT + timedelta(1)}",)

    stale = figures("rooms_occupied", first=LATER, compare="pickup", since=DAY + timedelta(9))
    assert stale.totals[0].change.rooms_occupied is None

    budget = figures("occupancy", "adr", first=LATER, compare="budget")
    assert (budget.totals[0].compared.occupancy, budget.totals[0].compared.adr) == (10, 200)
    assert {"budget_spread", "past_forecast"} <= warnings_of(budget).keys()


def test_an_account_sees_only_its_own_hotel(stack, send, figures, hotel):
    send([row()])
    own, other = stack.user(f"revenue:{hotel}"), stack.user(f"revenue:{hotel}X")

    assert figures("rooms", user=own, properties=[]).query.properties == (hotel,)
    nothing = figures("rooms", "adr", user=other, properties=[], compare="last_year")
    assert (nothing.rows, nothing.versions, nothing.missing_days) == ((), (), ())
    with pytest.raises(NotFound):
        figures("rooms", user=other)


def test_too_many_rows_are_refused(stack, manager, figures, hotel):
    hotels = [f"{hotel}-{n}" for n in range(55)]
    with stack.connect("arr-ingest") as db:
        add = "INSERT INTO profiles SELECT unnest(%s::text[]), '{}', 'CNY', 'UTC', %s, now()"
        db.execute(add, [hotels, manager.id])
        try:
            with pytest.raises(FiguresUnavailable, match="over 20,000 rows"):
                figures("adr", last=DAY + timedelta(365), properties=hotels, by=["property", "day"])
        finally:  # other tests list every hotel
            db.execute("DELETE FROM profiles WHERE property = ANY(%s)", [hotels])
