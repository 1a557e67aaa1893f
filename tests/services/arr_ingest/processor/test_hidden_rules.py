from datetime import date
from itertools import product
from random import Random
from types import SimpleNamespace

import pytest

from arr_ingest.processor.hidden_rules import hidden_rules
from arr_ingest.processor.rules import channel_of, first_match
from arr_ingest.processor.rules_yaml import check_rules, default_rules
from counterfoil_contracts.arr_ingest.rules import RuleSet

MARCH, APRIL = "from: 2026-03-01, to: 2026-03-31", "from: 2026-04-01, to: 2026-04-30"
SPRING = "from: 2026-03-10, to: 2026-04-10"


@pytest.mark.parametrize(
    ("key", "rules", "expected"),
    [
        ("channels", ["name: A, companies: trip", "name: B, companies: CTRIP"], "go to A first"),
        ("channels", ["name: A, companies: ctrip", "name: B, companies: trip"], None),
        ("channels", ["name: A, origins: 'G*'", "name: B, origins: [GDS, 'G*1']"], "Channel 2 (B)"),
        ("channels", ["name: A, origins: GDS", "name: B, origins: GDS, rate_codes: X"], None),
        ("channels", ["name: A, rate_codes: '*'", "name: B, companies: acme"], "go to A first"),
        ("prices", ["commission: 5%", "room_type: SU, amount: 9"], "rule 1 matches"),
        ("prices", ["room_type: SU, amount: 9", "commission: 5%"], None),
        ("prices", ["channel: Direct", "rate_code: BAR"], "Price rule 2"),
        ("prices", ["rate_code: A", "rate_code: ｂ", "rate_code: [a, B]"], "rules 1 and 2 match"),
        ("prices", [MARCH, APRIL, SPRING], "rules 1 and 2 match"),
        ("prices", [MARCH, APRIL.replace("04-01", "04-02"), SPRING], None),
        ("zero", ["rate_code: 'S*'", "rate_code: SITE"], "Zero rule 2"),
        ("zero", ["rate_code: SITE", "rate_code: 'S*'"], None),
    ],
)
def test_a_rule_that_earlier_ones_hide_is_named_with_its_line(key, rules, expected):
    warnings = check_rules(f"{key}:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules)).warnings

    found = [(warning.line, expected in warning.detail) for warning in warnings]
    assert found == ([(len(rules) + 1, True)] if expected else [])


def test_the_default_rules_hide_nothing():
    assert check_rules(default_rules()).warnings == ()


CODES = ["", "A", "B", "AB", "BA", "AAB", "C"]
PATTERNS = ["A", "b", "AB", "A*", "*B", "A*B", "*A*", "*"]
DAYS = [date(2026, 3, day) for day in range(1, 6)]


def random_rules(random):
    def some(values):
        return random.sample(values, random.choice([0, 0, 1, 1, 2]))

    def channel(name):
        codes = {"origins": some(PATTERNS), "rate_codes": some(PATTERNS)}
        return {"name": name, "companies": some(CODES[1:]), **codes}

    def condition():
        first, last = sorted(random.choices([date.min, *DAYS[1:-1], date.max], k=2))
        codes = {"rate_code": some(PATTERNS), "room_type": some(PATTERNS)}
        return {"channel": some(["X", "Y", "Direct", "*"]), "from": first, "to": last, **codes}

    return RuleSet(channels=[*map(channel, "XYX")], prices=[condition() for _ in range(5)])


def test_a_rule_that_matches_any_room_first_is_never_called_hidden():
    random, warned = Random(7), 0
    bookings = [
        SimpleNamespace(companies=(company,), origin=origin, rate_code=rate_code)
        for company, origin, rate_code in product(CODES, repeat=3)
    ]
    rooms = [
        SimpleNamespace(channel=channel, rate_code=rate_code, room_type=room_type, arrival=day)
        for channel, rate_code, room_type, day in product(["X", "Y", "Direct"], CODES, CODES, DAYS)
    ]
    for _ in range(150):
        rules = random_rules(random)
        applied = {id(channel_of(booking, rules)) for booking in bookings}
        applied |= {id(first_match(room, rules.prices)) for room in rooms}

        for key, index, _ in hidden_rules(rules):
            assert id(getattr(rules, key)[index]) not in applied, rules
            warned += 1

    assert warned > 100
