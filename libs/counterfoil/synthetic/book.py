"""A simulated book of reservations. Each day has its own seed, so any two ranges agree."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from counterfoil_contracts.models import Model
from counterfoil_text.calendar import DAY
from counterfoil_text.data_files import toml_file

_NIGHTS = {1: 46, 2: 30, 3: 14, 4: 7, 5: 3}
_MEAN_NIGHTS = sum(nights * weight for nights, weight in _NIGHTS.items()) / sum(_NIGHTS.values())
_GROUP_DAYS, _CANCELLED, _NO_SHOWS, _COMPLIMENTARY = 0.08, 0.06, 0.01, 0.01


class Segment(Model):
    """A kind of business, and the channel that the hotel's rules give it."""

    channel: str
    rate_code: str
    market_code: str
    companies: tuple[str, ...] = ()
    share: float = 0
    """Its weight among individual bookings. A segment without one books groups."""
    lead_days: int
    discount: float = 0
    commission: Decimal | None = None


@dataclass(frozen=True)
class Booking:
    number: int
    segment: Segment
    company: str
    room_type: str
    rate: Decimal
    """For each night. A complimentary room's is zero."""
    adults: int
    booked_on: date
    arrival: date
    departure: date
    cancelled_on: date | None
    no_show: bool

    def status(self, as_of: date) -> str | None:
        """OPERA's code on the morning of `as_of`, or None before it was booked."""
        if self.booked_on >= as_of:
            return None
        if self.cancelled_on and self.cancelled_on < as_of:
            return "CXL"
        if self.arrival >= as_of:
            return "GTD"
        return "NOSH" if self.no_show else "CKOT" if self.departure < as_of else "CKIN"

    def holds_room(self, as_of: date) -> bool:
        return self.status(as_of) in ("GTD", "CKIN", "CKOT")

    def nights(self) -> Iterator[date]:
        return days_between(self.arrival, self.departure - DAY)


class Hotel(Model):
    """Its `property` is also its seed."""

    property: str
    names: tuple[str, ...]
    currency: str
    time_zone: str
    rooms: int
    rate: int
    occupancy: float
    weekdays: tuple[float, ...]
    """Demand from Monday to Sunday, where 1 is the mean."""
    peak_month: int
    room_types: dict[str, float]
    """Each one's rate, as a multiple of `rate`. The first sells most."""
    segments: tuple[Segment, ...]

    def bookings(self, first: date, last: date) -> list[Booking]:
        """All that will ever be made for an arrival on these days."""
        return [booking for day in days_between(first, last) for booking in self._arrivals(day)]

    def stays(self, first: date, last: date) -> list[Booking]:
        """Those too that arrive earlier, and have not left before `first`."""
        earlier = self.bookings(first - DAY * max(_NIGHTS), last)
        return [booking for booking in earlier if booking.departure >= first]

    def season(self, month: int) -> float:
        return 1 + 0.06 * math.cos((month - self.peak_month) * math.tau / 12)

    def _arrivals(self, day: date) -> Iterator[Booking]:
        random = Random(f"{self.property} {day}")
        month = Random(f"{self.property} {day:%Y-%m}").uniform(0.96, 1.04)
        demand = self.season(day.month) * self.weekdays[day.weekday()]
        demand *= month * random.uniform(0.92, 1.08)
        count = round(self.rooms * self.occupancy * demand / _MEAN_NIGHTS / (1 - _CANCELLED))

        parties: list[tuple[Segment, int]] = []
        groups = [segment for segment in self.segments if not segment.share]
        if groups and random.random() < _GROUP_DAYS:
            parties.append((random.choice(groups), count // 3))
        shares = [segment.share for segment in self.segments]
        individuals = count - sum(size for _, size in parties)
        parties += [(each, 1) for each in random.choices(self.segments, shares, k=individuals)]

        number, sales = day.toordinal() * 1000, [0.4**n for n in range(len(self.room_types))]
        for segment, size in parties:
            [nights] = random.choices(list(_NIGHTS), list(_NIGHTS.values())) if size == 1 else [2]
            [room_type] = random.choices(list(self.room_types), sales)
            rate = self.rate * self.room_types[room_type] * (1 - segment.discount) * demand**0.5
            lead = int(random.expovariate(1 / segment.lead_days))
            cancelled_on = day - DAY * random.randint(0, lead)
            company = random.choice(segment.companies or ("",))
            for _ in range(size):
                yield Booking(
                    number=(number := number + 1),
                    segment=segment,
                    company=company,
                    room_type=room_type,
                    rate=Decimal(0 if random.random() < _COMPLIMENTARY else round(rate)),
                    adults=random.randint(1, 2),
                    booked_on=day - DAY * lead,
                    arrival=day,
                    departure=day + DAY * nights,
                    cancelled_on=cancelled_on if random.random() < _CANCELLED else None,
                    no_show=random.random() < _NO_SHOWS,
                )


def days_between(first: date, last: date) -> Iterator[date]:
    return (first + DAY * n for n in range((last - first).days + 1))


def demo_hotels() -> list[Hotel]:
    """For another hotel, copy one with another `property`."""
    hotels = toml_file(__package__, "hotels.toml")["hotels"]
    return [Hotel.model_validate(hotel) for hotel in hotels]
