"""Random bookings, snapshots and queries, through real uploads, against a plain calculation."""

from calendar import monthrange
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random
from typing import get_args

import pytest

from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    BookingMetric,
    Compare,
    FiguresQuery,
    Filter,
)
from tests.support import history_forecast as hf
from tests.support import opera
from tests.support.figures_reference import (
    DAY,
    NIGHT_METRICS,
    OWN_DIMENSIONS,
    Stay,
    World,
    comparable,
    days,
    sides,
)
from tests.support.names import random_code

pytestmark = pytest.mark.long

RULES = """
exclude_statuses: [CXL, NOSH]
channels: [{name: Ctrip, companies: [ctrip]}, {name: Agoda, companies: [agoda]}]
prices: [{channel: Ctrip, commission: 0.15}, {channel: Agoda, commission: 0.18}]
"""
CHOICES = {
    "companies": [(), ("Ctrip",), ("Agoda",), ("Acme",), ("Acme", "Ctrip")],
    "room_type": ["KNG", "TWN"],
    "rate_code": ["BAR", "CORP", "PKG"],
    "market_code": ["TRN", "GRP", ""],
}
# Around a leap day, with gaps. The second hotel has less.
EXPORTS = [
    [("2023-02-20", "2023-03-06"), ("2024-01-20", "2024-01-20"), ("2024-02-01", "2024-03-08")],
    [("2024-02-22", "2024-02-26"), ("2024-02-28", "2024-03-04")],
]
SNAPSHOT_DAYS = ["2023-02-24", "2023-03-01", "2023-04-02", "2024-02-23", "2024-02-28", "2024-03-03"]
TIMES = ("property", "day", "weekday", "week", "month")


def amount(random, digits):
    return Fraction(random.randrange(100 * 10**digits, 900 * 10**digits), 10**digits)


def written(fraction):
    return str(Decimal(fraction.numerator) / fraction.denominator)


def random_stay(random, hotel, day):
    [guests] = random.choices([1, 2, 3], [7, 2, 1])
    lengths = [0, 1, 1, 2, 3, 5, 17, 40] if guests == 1 else [1, 2, 4, 20]
    alone = guests == 1
    return Stay(
        hotel,
        day,
        guests=[(random.choice(lengths), amount(random, 2)) for _ in range(guests)],
        rooms=random.choice([1, 1, 1, 3]) if alone else 1,
        status=random.choice(["CKIN"] * 4 + ["CXL", "NOSH"]) if alone else "CKIN",
        free=alone and random.random() < 0.1,
        **{name: random.choice(values) for name, values in CHOICES.items()},
    )


def rows_of(stay, currency):
    fields = {
        "SHORT_RESV_STATUS": stay.status,
        "NO_OF_ROOMS": str(stay.rooms),
        "COMP_HOUSE": "C" if stay.free else "",
        "COMPANY_NAME": "\n".join(f"T- {name}" for name in stay.companies),
        "ROOM_CATEGORY_LABEL": stay.room_type,
        "RATE_CODE": stay.rate_code,
        "MARKET_CODE": stay.market_code,
        "CURRENCY_CODE": currency,
    }
    if len(stay.guests) > 1:
        fields |= {"FULL_NAME": "*Guest", "ROOM_NO": random_code()}
    return [opera.row(written(r), arrival=stay.arrival, nights=n, **fields) for n, r in stay.guests]


def send_arrivals(random, manager, world, hotel, first, last):
    rows = []
    for status in ("CXL", "NOSH"):  # which shows that the hotel's exports include them
        plain = replace(random_stay(random, hotel, first), guests=[(1, Fraction(1))], status=status)
        world.stays.append(plain)
        rows.append(rows_of(plain, world.currencies[hotel]))
    for day in days(first, last):
        world.exported.add((hotel, day))
        for _ in range(random.randint(day == last, 4)):
            world.stays.append(stay := random_stay(random, hotel, day))
            rows.append(rows_of(stay, world.currencies[hotel]))
    # A booking that was once expected on another day, in a shared room there, and a repeated row.
    arrived = [room[0] for room in rows if room[0]["SHORT_RESV_STATUS"] == "CKIN"]
    stale = []
    for booking in random.sample(arrived, len(arrived) // 8):
        room = random.choice(rows)[0]
        if room["TRUNC_BEGIN"] != booking["TRUNC_BEGIN"]:
            identity = {"RESV_NAME_ID": booking["RESV_NAME_ID"], "SHARE_AMOUNT": "999"}
            stale.append(room | identity | {"SHORT_RESV_STATUS": "GDR"})
    listed = [row for room in rows for row in room]
    content = opera.export([*listed, *stale, *random.sample(listed, len(listed) // 8)], hotel)
    job = manager.http.post("/arr/jobs?wait=100", content=content).json()
    assert job["status"] == "completed", job


def random_snapshot(random, hotel, as_of):
    nights = {}
    for night in days(as_of - DAY * random.randint(0, 60), as_of + DAY * random.randint(5, 40)):
        available = random.choice([0, 80, 97, 97, 97])
        occupied = random.randint(0, available)
        nights[night] = (night < as_of, occupied, amount(random, 6) * (occupied - 1), available)
    return hotel, as_of, nights


def send_snapshot(manager, hotel, as_of, nights):
    blocks = {True: [], False: []}
    for night, (history, occupied, revenue, available) in nights.items():
        blocks[history].append(hf.night(night, occupied, written(revenue), available))
    hf.send(manager, hotel, blocks[True], blocks[False], as_of=as_of)


@pytest.fixture(scope="module")
def world(manager):
    random = Random(1)
    world = World({f"{n}{random_code().upper()}": c for n, c in (("A", "CNY"), ("B", "JPY"))})
    for (hotel, currency), exports in zip(world.currencies.items(), EXPORTS, strict=True):
        hf.put_profile(manager, hotel, currency)
        manager.client.arr.put_rules(hotel, RULES)
        for period in exports:
            send_arrivals(random, manager, world, hotel, *map(date.fromisoformat, period))
        for as_of in random.sample(SNAPSHOT_DAYS, 6 if currency == "CNY" else 4):
            world.snapshots.append(random_snapshot(random, hotel, date.fromisoformat(as_of)))
            send_snapshot(manager, *world.snapshots[-1])
        sheet = "month,rooms,room_revenue\n2024-02,1601,900001\n2024-03,2000,1234567\n"
        manager.client.hotels.put_budget(hotel, sheet.encode())
        for month, rooms, revenue in ((2, 1601, 900001), (3, 2000, 1234567)):
            length = monthrange(2024, month)[1]
            for day in days(date(2024, month, 1), date(2024, month, length)):
                world.budgets[hotel, day] = (Fraction(rooms, length), Fraction(revenue, length))
    return world


def random_query(random, world, basis, compare):
    first = date(2024, 2, 10) + DAY * random.choice([n for n in range(24) if n != 19])
    first, last = random.choice(
        [(first, first + DAY * random.randint(0, 12))] * 3
        + [(date(2024, 2, 1), date(2024, 2, 29)), (date(2024, 3, 1), date(2024, 3, 31))]
        + [(date(2024, 3, 1), date(2024, 3, 5))]
    )
    of_books = compare in ("budget", "pickup", "pace")
    reports = ["nights"] if of_books else random.choice([["arrivals"]] * 3 + [["nights"], "both"])
    unfit = {"arrival": (), "departure": ("cancellations", "no_shows")}
    unfit["stay"] = (*unfit["departure"], "length_of_stay")
    metrics, dimensions = [], [*TIMES]
    if reports != ["nights"]:
        metrics += random.sample([m for m in get_args(BookingMetric) if m not in unfit[basis]], 4)
    if reports != ["arrivals"]:
        metrics += random.sample(NIGHT_METRICS, 3)
    else:
        dimensions += OWN_DIMENSIONS
    if compare in ("previous_period", "last_year"):
        dimensions.remove("weekday")  # these pair weekdays by their order: see test_comparisons.py
    values = {
        name: [value.lower() for value in CHOICES[name][:2]] for name in OWN_DIMENSIONS[1:4]
    } | {
        "channel": ["ctrip", "Agoda", "DIRECT"],
        "company": ["ctrip", "Acme", "Acme / Ctrip"],
        "day": [str(day) for day in days(first, last)],
        "weekday": ["monday", "saturday", "sunday"],
        "week": ["2024-02-19", "2024-02-26"],
        "month": ["2024-02", "2024-03"],
    }
    filters = [
        Filter(
            dimension=name, values=random.choices(values[name], k=2), exclude=random.random() < 0.5
        )
        for name in random.sample(dimensions[1:], random.choice([0, 0, 1, 2]))
    ]
    as_of = date.fromisoformat(random.choice(SNAPSHOT_DAYS[3:])) + DAY * random.choice(
        [0, 0, 1, -1]
    )
    uses_as_of = compare in ("pickup", "pace") or (reports == ["nights"] and random.random() < 0.5)
    return FiguresQuery(
        properties=random.sample(list(world.currencies), random.randint(1, 2)),
        metrics=metrics,
        first=first,
        last=last,
        by=random.sample(dimensions, random.choice([0, 1, 2, 2])),
        filters=filters,
        basis=basis,
        as_of=as_of if uses_as_of else None,
        compare=compare,
        since=as_of - DAY * random.randint(1, 8) if compare == "pickup" else None,
    )


def check(rows, by, query, metrics, ours, theirs):
    """Returns how many of the values were not null."""
    keys = [(*(getattr(row, name) for name in by), row.currency) for row in rows]
    assert len(keys) == len(set(keys))
    assert set(keys) >= ours.groups(by, metrics) | (theirs.groups(by, metrics) if theirs else set())
    alike = theirs and comparable(ours, theirs, by)
    for row, metric in product(rows, metrics):
        where = (metric, {name: getattr(row, name) for name in by}, row.currency)
        assert getattr(row, metric) == ours.value(*where), (query, where)
        if theirs:
            assert getattr(row.compared, metric) == theirs.value(*where), (query, where)
            now, before = ours.value(*where, alike[0]), theirs.value(*where, alike[1])
            change = None if None in (now, before) else now - before
            assert getattr(row.change, metric) == change, (query, where)
    return sum(getattr(row.change or row, m) is not None for row, m in product(rows, metrics))


@pytest.mark.parametrize("compare", [None, *get_args(Compare)])
def test_random_queries_agree_with_a_plain_calculation(manager, world, compare):
    random, values = Random(str(compare)), 0
    for basis in get_args(Basis) * 10:
        query = random_query(random, world, basis, compare)
        result = manager.client.hotels.figures(query)
        for of_nights in (True, False):
            if metrics := [m for m in query.metrics if (m in NIGHT_METRICS) == of_nights]:
                both = sides(world, query, of_nights)
                values += check(result.rows, query.by, query, metrics, *both)
                check(result.totals, (), query, metrics, *both)
    assert values > 50


def test_snapshots_give_the_same_figures_in_any_order(manager):
    random = Random(2)
    taken = [date(2024, 2, 20) + DAY * n for n in (0, 1, 5, 9)]
    snapshots = [random_snapshot(random, None, as_of)[1:] for as_of in taken]
    figures = []
    for order in (snapshots, snapshots[::-1], [snapshots[n] for n in (2, 0, 3, 1)]):
        hf.put_profile(manager, hotel := f"H{random_code().upper()}")
        for snapshot in order:
            send_snapshot(manager, hotel, *snapshot)
        period = {"first": date(2024, 1, 1), "last": date(2024, 4, 30), "by": ["day"]}
        queries = (
            FiguresQuery(properties=[hotel], metrics=NIGHT_METRICS, as_of=as_of, **period)
            for as_of in (None, *taken)
        )
        figures.append([manager.client.hotels.figures(query).rows for query in queries])

    assert figures[0] == figures[1] == figures[2]
    assert len({str(rows) for rows in figures[0]}) == len(taken)
