"""What is asked of a report for one side of a comparison, and what it gives back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import ARRAY

from arr_ingest.figures.calendars import Calendar, days_from
from arr_ingest.figures.hotels import Hotel
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import FiguresQuery, Metric, SourceVersion

Sums = dict[Metric, int | Decimal]
"""Unrounded. A ratio has its numerator here. A metric with no data is absent."""

HotelDays = Mapping[str, Collection[date]]


class Group(NamedTuple):
    values: tuple[Any, ...]
    """One for each dimension of `by`."""
    currency: str


@dataclass(frozen=True)
class Selection:
    """Some hotels' days, each with the group that it is added to.

    SQL knows a group by its number, its slot. So the rules of calendars, filters on time and
    comparisons are in Python, while the rows are added up in the ledger.
    """

    query: FiguresQuery
    metrics: Sequence[Metric]
    hotels: Sequence[Hotel]
    calendar: Calendar
    as_of: date | None = None
    only: HotelDays | None = None
    """If given, these days of the calendar."""

    @cached_property
    def first(self) -> date:
        return min(self.calendar, default=self.query.first)

    @cached_property
    def last(self) -> date:
        return max(self.calendar, default=self.query.first)

    @cached_property
    def groups(self) -> list[Group]:
        """By slot. A booking's own dimensions are still None, and the currency is its hotel's."""
        return [Group((), ""), *self._numbered[0]]

    def slots_of(self, property: str) -> dict[date, int]:
        return self._numbered[1][property]

    def table(self) -> sa.TableValuedAlias:
        """A row for each hotel. `slots[1]` is the slot of the day `first`, and 0 leaves it out."""
        span = days_from(self.first, self.last)
        rows = [
            {
                "property": property,
                "currency": currency,
                "slots": [slots.get(day, 0) for day in span],
            }
            for property, currency, *_ in self.hotels
            if (slots := self.slots_of(property))
        ]
        return records(rows, property=sa.Text(), currency=sa.Text(), slots=ARRAY(sa.Integer))

    @cached_property
    def _numbered(self) -> tuple[dict[Group, int], dict[str, dict[date, int]]]:
        by = self.query.by
        alike: dict[tuple[Any, ...], list[date]] = {}
        for day, labels in self.calendar.items():
            alike.setdefault(tuple(getattr(labels, name, None) for name in by), []).append(day)
        numbers: dict[Group, int] = {}
        slots: dict[str, dict[date, int]] = {}
        for property, currency, *_ in self.hotels:
            slots[property] = {}
            for values, days in alike.items():
                named = (
                    property if n == "property" else v for n, v in zip(by, values, strict=True)
                )
                slot = numbers.setdefault(Group(tuple(named), currency), len(numbers) + 1)
                slots[property] |= dict.fromkeys(days, slot)
            if self.only is not None:
                slots[property] = {day: slots[property][day] for day in self.only[property]}
        return numbers, slots


@dataclass
class Reading:
    sums: dict[Group, Sums] = field(default_factory=dict)
    zeros: dict[Group, Sums] = field(default_factory=dict)
    """What a group with no booking has, by its slot's group, if any of its days has an export."""
    coverage: dict[str, dict[date, int]] = field(default_factory=dict)
    """Each hotel's days that have data. Two days are comparable if their numbers are equal."""
    forecast_nights: dict[Group, int] = field(default_factory=dict)
    on_the_books: dict[str, list[date]] = field(default_factory=dict)
    """Each hotel's nights that are a forecast."""
    versions: list[SourceVersion] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def add(total: Sums, more: Iterable[tuple[Metric, int | Decimal | None]]) -> None:
    for metric, amount in more:
        if amount is not None:
            total[metric] = total.get(metric, 0) + amount


def totals_of(sums: Mapping[Group, Sums]) -> dict[str, Sums]:
    """By currency."""
    totals: dict[str, Sums] = {}
    for group, amounts in sums.items():
        add(totals.setdefault(group.currency, {}), amounts.items())
    return totals


def records(rows: object, **types: sa.types.TypeEngine[Any]) -> sa.TableValuedAlias:
    """A table from one JSON parameter, which is far quicker to send than arrays."""
    document = sa.cast(sa.literal(to_json(rows).decode(), sa.Text), sa.JSON)
    columns = (sa.column(name, type) for name, type in types.items())
    return (
        sa.func.json_to_recordset(document).table_valued(*columns).render_derived(with_types=True)
    )
