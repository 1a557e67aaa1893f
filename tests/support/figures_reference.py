"""The figures of a query, worked out night by night from the manual's definitions.

It starts from bookings as guests made them, uses fractions, and shares no code with the service.
"""

from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction
from math import floor

DAY = timedelta(1)
COMMISSIONS = {"Ctrip": Fraction(15, 100), "Agoda": Fraction(18, 100)}
RATIOS = {
    "occupancy": ("occupied_percent", "rooms_available"),
    "adr": ("room_revenue", "rooms_occupied"),
    "revpar": ("earned_on_available", "rooms_available"),
    "arr": ("revenue", "room_nights"),
    "opera_arr": ("opera_revenue", "room_nights"),
    "length_of_stay": ("room_nights", "rooms_sold"),
}
NIGHT_METRICS = ("rooms_occupied", "rooms_available", "occupancy", "room_revenue", "adr", "revpar")
MONEY = (
    "room_revenue",
    "adr",
    "revpar",
    "revenue",
    "opera_revenue",
    "commission",
    "arr",
    "opera_arr",
)
OWN_DIMENSIONS = ("channel", "room_type", "rate_code", "market_code", "company")


@dataclass
class Stay:
    property: str
    arrival: date
    guests: list[tuple[int, Fraction]]
    """Each one's nights and rate. No nights is day use."""
    rooms: int
    status: str
    free: bool
    companies: tuple[str, ...]
    room_type: str
    rate_code: str
    market_code: str


@dataclass
class World:
    currencies: dict[str, str]
    stays: list[Stay] = field(default_factory=list)
    exported: set[tuple[str, date]] = field(default_factory=set)
    snapshots: list[tuple[str, date, dict]] = field(default_factory=list)
    """A hotel, an `as_of`, and by night: whether it is history, occupied, revenue and available."""
    budgets: dict[tuple[str, date], tuple[Fraction, Fraction]] = field(default_factory=dict)


def days(first, last):
    return [first + DAY * n for n in range((last - first).days + 1)]


def rounded(amount, digits):
    sign = -1 if amount < 0 else 1
    return sign * Fraction(floor(abs(amount) * 10**digits + Fraction(1, 2)), 10**digits)


def minor_digits(currency):
    return 0 if currency == "JPY" else 2


def booking_entries(world, basis):
    """(hotel, day, dimensions, amounts)"""
    for stay in world.stays:
        channel = next((name for name in COMMISSIONS if name in stay.companies), "Direct")
        about = vars(stay) | {"channel": channel, "company": " / ".join(stay.companies)}
        if stay.status in ("CXL", "NOSH"):
            metric = "cancellations" if stay.status == "CXL" else "no_shows"
            yield stay.property, stay.arrival, about, {metric: 1}
            continue
        digits, length = minor_digits(world.currencies[stay.property]), max(stay.guests)[0]
        sold = 0 if stay.free else stay.rooms
        for night in range(max(length, 1)):
            rate = sum(rate for nights, rate in stay.guests if max(nights, 1) > night)
            gross = rounded(rate, digits) * sold
            net = rounded(rate * (1 - COMMISSIONS.get(channel, 0)), digits) * sold
            amounts = {"room_nights": sold, "opera_revenue": gross, "revenue": net}
            amounts["commission"] = gross - net
            if basis == "stay" or night == 0:
                amounts |= {"rooms": stay.rooms, "rooms_sold": sold}
            later = {"arrival": 0, "stay": night, "departure": length}[basis]
            yield stay.property, stay.arrival + DAY * later, about, amounts


def books(world, as_of):
    """By hotel and night: (history, as_of, occupied, revenue, available)"""
    best = {}
    for hotel, taken, nights in world.snapshots:
        for night, (history, *figures) in nights.items():
            if as_of is None or taken <= as_of:
                found = (history, taken, *figures)
                best[hotel, night] = max(found, best.get((hotel, night), found))
    return best


def night_entries(world, as_of):
    for (hotel, night), (_, _, occupied, revenue, available) in books(world, as_of).items():
        amounts = {"rooms_occupied": occupied, "room_revenue": revenue}
        yield hotel, night, {}, amounts | _on_available(occupied, revenue, available)


def budget_entries(world, as_of):
    known = books(world, as_of)
    for key, (rooms, revenue) in world.budgets.items():
        amounts = {"rooms_occupied": rooms, "room_revenue": revenue}
        if key in known:
            amounts |= _on_available(rooms, revenue, known[key][-1])
        yield *key, {}, amounts


def _on_available(occupied, revenue, available):
    earned = {"occupied_percent": occupied * 100, "earned_on_available": revenue}
    return earned | {"rooms_available": available}


def compared_days(query):
    """Each compared day with its counterpart, if it has one, and the month that it stands for."""
    first, last = query.first, query.last
    whole = first.day == 1 and (last + DAY).day == 1
    length = (last - first).days + 1
    months = 12 if query.compare == "last_year" else 0
    if query.compare == "previous_period" and first.day == 1:
        to_date = first.month == last.month and length > 1 and (length, first.weekday()) != (7, 0)
        months = last.month - first.month + 1 if whole or to_date else 0
    if not months:
        back = {"previous_period": length, "last_year_weekday": 364, "pace": 364}
        back = DAY * back.get(query.compare, 0)
        return {day - back: (day, f"{day:%Y-%m}") for day in days(first, last)}

    def place(day):
        return day.year * 12 + day.month, day.day

    (start, start_day), (end, end_day) = place(first), place(last)
    ours = {place(day): day for day in days(first, last)}
    found = {}
    for day in days(first - DAY * 400, last):
        month = place(day)[0] + months
        if (start, start_day) <= (month, day.day) <= (end, 31 if whole else end_day):
            name = f"{(month - 1) // 12}-{(month - 1) % 12 + 1:02}"
            found[day] = (ours.get((month, day.day)), name)
    return found


class Side:
    """One report's entries on the days of one side."""

    def __init__(self, world, query, calendar, entries, have):
        self.world, self.query, self.have = world, query, have
        self.hotels = query.properties
        self.calendar = {}
        for day, (counterpart, month) in calendar.items():
            week = counterpart and counterpart - DAY * counterpart.weekday()
            about = {"day": counterpart, "week": week, "month": month}
            about["weekday"] = f"{day:%A}".lower()
            if self._kept(about):
                self.calendar[day] = about
        self.entries = [
            (hotel, day, about | self.calendar[day] | {"property": hotel}, amounts)
            for hotel, day, about, amounts in entries
            if hotel in self.hotels and day in self.calendar and self._kept(about)
        ]

    def _kept(self, about):
        def matches(filter):
            names = [about[filter.dimension]]
            names += about["companies"] if filter.dimension == "company" else ()
            return bool({str(n).lower() for n in names} & {v.lower() for v in filter.values})

        return all(matches(f) != f.exclude for f in self.query.filters if f.dimension in about)

    def groups(self, by, metrics):
        """Those that must have a row."""
        parts = {part for metric in metrics for part in RATIOS.get(metric, [metric])}
        return {
            (*(about[name] for name in by), self.world.currencies[hotel])
            for hotel, _, about, amounts in self.entries
            if any(amounts.get(part) for part in parts)
            and all(about[name] is not None for name in by)
        }

    def value(self, metric, group, currency, only=None):
        def counts(hotel, day, about):
            return (
                self.world.currencies[hotel] == currency
                and (only is None or (hotel, day) in only)
                and all(about.get(name, value) == value for name, value in group.items())
            )

        def total(part):
            found = [a[part] for *where, a in self.entries if part in a and counts(*where)]
            is_zero = metric not in NIGHT_METRICS and any(
                (hotel, day) in self.have and counts(hotel, day, about | {"property": hotel})
                for hotel in self.hotels
                for day, about in self.calendar.items()
            )
            return sum(found) if found or is_zero else None

        if metric in RATIOS:
            above, below = map(total, RATIOS[metric])
            exact = Fraction(above) / below if below else None
        else:
            exact = total(metric)
        digits = minor_digits(currency) if metric in MONEY else 2 if metric in RATIOS else 0
        return None if exact is None else rounded(exact, digits)

    def state(self, hotel, day):
        """Days can be compared if they have data, and lack the same of the days before."""
        if (hotel, day) not in self.have:
            return None
        before = days(day - DAY * 14, day) if self.have is self.world.exported else ()
        gaps = [(day - other).days for other in before if (hotel, other) not in self.have]
        return gaps if self.query.basis != "arrival" else []


def sides(world, query, of_nights):
    """Our side of one report, and theirs if there is a comparison."""

    def side(calendar, as_of, entries=night_entries):
        if not of_nights:
            return Side(world, query, calendar, booking_entries(world, query.basis), world.exported)
        found = list(entries(world, as_of))
        return Side(world, query, calendar, found, {entry[:2] for entry in found})

    own = {day: (day, f"{day:%Y-%m}") for day in days(query.first, query.last)}
    ours = side(own, query.as_of)
    match query.compare:
        case None:
            return ours, None
        case "budget":
            return ours, side(own, query.as_of, budget_entries)
        case "pickup":
            known = books(world, query.as_of)
            ours.have -= {
                k for k, (past, on, *_) in known.items() if not past and on <= query.since
            }
            return ours, side(own, query.since)
        case "pace":
            return ours, side(compared_days(query), query.as_of - DAY * 364)
    return ours, side(compared_days(query), query.as_of)


def comparable(ours, theirs, by):
    """The days of each side that a change is computed from."""
    our_days, their_days = set(), set()
    for hotel in ours.hotels:
        states = [side.state(hotel, day) for side in (ours, theirs) for day in side.calendar]
        if all(state == [] for state in states) and not {"day", "week"} & set(by):
            our_days |= {(hotel, day) for day in ours.calendar}
            their_days |= {(hotel, day) for day in theirs.calendar}
            continue
        for day, about in theirs.calendar.items():
            state = theirs.state(hotel, day)
            is_known = about["day"] in ours.calendar and state is not None
            if is_known and state == ours.state(hotel, about["day"]):
                our_days.add((hotel, about["day"]))
                their_days.add((hotel, day))
    return our_days, their_days
