from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arr_ingest.processor.fields import read_row
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.rules import code_in
from arr_ingest.processor.rules_yaml import default_rules, parse_rules
from arr_ingest.processor.summary import summarise
from counterfoil_contracts.arr_ingest.days import DayKey
from tests.support.opera import DAY, row

RULES = """
exclude_statuses: [CXL]
pseudo_room_types: [PM]
rate_codes: ["BAR*", NET, CREW, FAM]
channels:
  - {name: Agency, companies: [Very Long Agency Name Limited, 携程], origins: [GDS]}
  - {name: Crew, rate_codes: [CREW], require_price: true}
prices:
  - {channel: Crew, room_type: KNG, amount: "420"}
  - {channel: Agency, rate_code: NET, from: 2026-03-01, to: 2026-03-05, amount: "500"}
  - {channel: Agency, commission: "0.15"}
zero:
  - {rate_code: FAM, reason: familiarisation}
"""


def decided(rows, rules=RULES):
    records = [read_row(n, {"RESORT": "H"} | fields) for n, fields in enumerate(rows, 1)]
    return records, decide(records, parse_rules(rules))


def summary_of(rows, rules=RULES):
    records, bad_rows = decided(rows, rules)
    assert not bad_rows
    day = DayKey(property="H", business_date=DAY)
    return summarise(day, records, parse_rules(rules), source_sha256="0" * 64, tie_out=())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ("sold", "opera_rate", "Direct", "100.00")),
        (
            {"SHORT_RESV_STATUS": "cxl", "ROOM_CATEGORY_LABEL": "PM"},
            ("excluded", "status", None, None),
        ),
        ({"SHORT_RESV_STATUS": "CO"}, ("sold", "opera_rate", "Direct", "100.00")),
        ({"ROOM_CATEGORY_LABEL": "PM"}, ("excluded", "pseudo_room", None, None)),
        ({"RATE_CODE": "STAFF"}, ("excluded", "rate_code", None, None)),
        ({"COMP_HOUSE": "C", "RATE_CODE": "CREW"}, ("zeroed", "complimentary", "Crew", None)),
        ({"COMP_HOUSE": "H"}, ("zeroed", "house_use", "Direct", None)),
        ({"RATE_CODE": "FAM"}, ("zeroed", "zero_rule", "Direct", None)),
        ({"RATE_CODE": "CREW"}, ("sold", "rule_amount", "Crew", "420.00")),
        (
            {"ORIGIN_OF_BOOKING": "gds", "RATE_CODE": "CREW"},
            ("sold", "rule_commission", "Agency", "85.00"),
        ),
        (
            {"COMPANY_NAME": "C- Other\nT- VERY LONG AGENCY N"},
            ("sold", "rule_commission", "Agency", "85.00"),
        ),
        (
            {"COMPANY_NAME": "T- 上海携程商务", "RATE_CODE": "NET"},
            ("sold", "rule_amount", "Agency", "500.00"),
        ),
        (
            {"ORIGIN_OF_BOOKING": "GDS", "SHARE_AMOUNT": ".5"},
            ("sold", "rule_commission", "Agency", "0.43"),
        ),
        (
            {"CURRENCY_CODE": "JPY", "SHARE_AMOUNT": "100.5"},
            ("sold", "opera_rate", "Direct", "101"),
        ),
        (
            {"CURRENCY_CODE": "KWD", "SHARE_AMOUNT": "1.2345"},
            ("sold", "opera_rate", "Direct", "1.235"),
        ),
        (
            {"FULL_NAME": "*A", "ROOM_NO": "", "SHARE_AMOUNT": "0", "ADULTS": "0"},
            ("sharer", "accompanying", None, None),
        ),
        ({"FULL_NAME": "*A", "ROOM_NO": ""}, ("sold", "opera_rate", "Direct", "100.00")),
    ],
)
def test_a_row_gets_the_first_outcome_that_fits(fields, expected):
    [record], bad_rows = decided([row(**fields)])
    price = None if record.price is None else str(record.price)
    assert (record.outcome, record.reason, record.channel, price) == expected
    assert not bad_rows


def test_a_price_rules_dates_are_inclusive():
    net = {"ORIGIN_OF_BOOKING": "GDS", "RATE_CODE": "NET"}
    days = [date(2026, 2, 28), date(2026, 3, 1), date(2026, 3, 5), date(2026, 3, 6)]
    records, _ = decided([row(arrival=day, **net) for day in days])
    assert [record.price for record in records] == [85, 500, 500, 85]


def test_sharers_are_one_room_at_the_sum_of_their_rates():
    shared = {"FULL_NAME": "*A", "ROOM_NO": "0703"}
    records, _ = decided(
        [
            row("150", RESV_NAME_ID="10", **shared),
            row("150", RESV_NAME_ID="9", **shared),
            row("71", RESV_NAME_ID="1", **shared),
            row("80", ROOM_NO="0703"),
            row("60", CURRENCY_CODE="USD", **shared),
            row("999", SHORT_RESV_STATUS="CXL", **shared),
        ]
    )
    assert [r.outcome for r in records] == ["sharer", "sold", "sharer", "sold", "sold", "excluded"]
    assert [r.price for r in records if r.price] == [371, 80, 60]


def test_a_repeated_row_counts_once_unless_it_differs():
    first = row()
    records, bad_rows = decided([first, first | {"CREDIT_CARD_NUMBER": "not read"}])
    assert ([r.outcome for r in records], bad_rows) == (["sold", "duplicate"], [])

    _, [bad] = decided([first, first | {"SHARE_AMOUNT": "101"}])
    assert bad.code == "conflicting_duplicate"
    assert "differs in SHARE_AMOUNT." in bad.problem


def test_every_row_without_a_required_price_is_named():
    _, bad_rows = decided(
        [row(RATE_CODE="CREW", ROOM_CATEGORY_LABEL=kind) for kind in ("A", "KNG", "B")]
    )
    assert [(bad.row_no, bad.code) for bad in bad_rows] == [
        (1, "unpriced_row"),
        (3, "unpriced_row"),
    ]


@pytest.mark.parametrize(
    ("rule", "priced"), [("{}", False), ("{commission: 0}", True), ("{amount: 0}", True)]
)
def test_a_required_price_needs_an_amount_or_a_commission(rule, priced):
    rules = f"channels: [{{name: A, origins: WEB, require_price: true}}]\nprices: [{rule}]"
    assert [bad.code for bad in decided([row()], rules)[1]] == ["unpriced_row"] * (not priced)


def test_figures_count_rooms_and_nights_and_never_add_currencies():
    day = summary_of(
        [
            row("100", nights=3, NO_OF_ROOMS="2"),
            row("50.01", nights=0),
            row("70", COMP_HOUSE="C"),
            row("10", CURRENCY_CODE="USD", COMP_HOUSE="H"),
        ]
    )
    assert [tuple(total.model_dump(mode="json").values()) for total in day.totals] == [
        ("CNY", 4, 3, 7, "650.01", "92.86"),
        ("USD", 1, 0, 0, "0.00", None),
    ]


def test_operas_own_rate_stays_beside_the_priced_one():
    day = summary_of([row("200", ORIGIN_OF_BOOKING="GDS")])
    assert (day.totals[0].arr, day.opera.totals[0].arr) == (170, 200)


def test_warnings_say_what_a_manager_should_look_at():
    rows = [
        row("0", CONFIRMATION_NO="Z"),
        row(NO_OF_ROOMS="2", CONFIRMATION_NO="M"),
        row(RATE_CODE="STAFF", SHORT_RESV_STATUS="GDR"),
        row(COMPANY_NAME="C- Unknown Co"),
        row(SHORT_RESV_STATUS="6P", CONFIRMATION_NO="P"),
    ]
    day = summary_of(rows)
    assert {warning.code: warning.values for warning in day.warnings} == {
        "provisional": ("P",),
        "sold_at_zero": ("Z",),
        "several_rooms": ("M",),
        "excluded_rate_codes": ("STAFF",),
        "default_channel_companies": ("Unknown Co",),
    }
    assert day.provisional
    assert not summary_of(rows[:-1]).provisional


def test_the_default_rules_know_the_agencies_in_both_languages_and_set_no_price():
    names = ["T- CTRIP INTL", "T- 携程旅行网", "T- 美团", "T- Booking.com BV", ""]
    records, _ = decided(
        [row(COMPANY_NAME=name, RATE_CODE="ANY") for name in names], default_rules()
    )
    assert [r.channel for r in records] == ["Ctrip", "Ctrip", "Meituan", "Booking.com", "Direct"]
    assert {r.price for r in records} == {100}


@pytest.mark.parametrize(
    ("code", "pattern", "matches"),
    [
        ("bar1", "BAR*", True),
        ("BAR1", "ＢＡＲ＊", True),
        ("XBAR", "BAR*", False),
        ("PKGXBB", "PKG.BB", False),
        ("A1", "A?", False),
        ("A[1]", "a[1]", True),
        ("ABXCD", "A*X*D", True),
        ("ABA", "AB*BA", False),
        ("", "*", True),
    ],
)
def test_the_star_is_the_only_wildcard(code, pattern, matches):
    assert code_in(code, (pattern,)) is matches


ROWS = st.lists(
    st.builds(
        row,
        st.decimals(0, 2000, places=2).map(str) | st.just("0"),
        nights=st.integers(0, 4),
        FULL_NAME=st.sampled_from(["A", "*A"]),
        ROOM_NO=st.sampled_from(["", "1", "2"]),
        SHORT_RESV_STATUS=st.sampled_from(["CKIN", "CKIN", "GDR", "CXL"]),
        RATE_CODE=st.sampled_from(["BAR1", "NET", "CREW", "FAM", "STAFF"]),
        ORIGIN_OF_BOOKING=st.sampled_from(["WEB", "GDS"]),
        COMP_HOUSE=st.sampled_from(["", "", "C"]),
        NO_OF_ROOMS=st.sampled_from("012"),
        ADULTS=st.sampled_from("01"),
        CURRENCY_CODE=st.sampled_from(["CNY", "JPY"]),
    ),
    max_size=25,
).map(lambda rows: rows + rows[::4])


@given(ROWS, st.randoms())
def test_each_row_has_one_outcome_channels_add_up_and_order_changes_nothing(rows, random):
    day = summary_of(rows)

    assert sum(count for _, count in day.outcomes) == day.record_count == len(rows)
    assert day.outcomes.duplicate == len(rows) - len({fields["RESV_NAME_ID"] for fields in rows})
    for total in day.totals:
        channels = [c for c in day.channels if c.currency == total.currency]
        for figure in ("rooms", "rooms_sold", "room_nights", "revenue"):
            assert sum((getattr(c, figure) for c in channels), Decimal(0)) == getattr(total, figure)
    assert summary_of(random.sample(rows, len(rows))) == day
