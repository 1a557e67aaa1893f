"""What is asked of a report for one side of a comparison, and what it gives back."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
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
        return self._numbered[0]

    def slots_of(self, property: str) -> dict[date, int]:
        return self._numbered[1][property]

    def key(self) -> Hashable:
        """Selections with the same key give the same reading."""
        only = self.only and tuple(frozenset(self.only[hotel]) for hotel, *_ in self.hotels)
        asked = (self.query.by, self.query.filters, self.query.basis, tuple(self.metrics))
        return *asked, tuple(self.hotels), tuple(self.calendar.items()), self.as_of, only

    def hotels_json(self) -> str:
        """For `hotels_in`."""
        span = days_from(self.first, self.last)
        return to_json(
            {"property": property, "currency": currency, "slots": [slots.get(d, 0) for d in span]}
            for property, currency, *_ in self.hotels
            if (slots := self.slots_of(property))
        ).decode()

    @cached_property
    def _numbered(self) -> tuple[list[Group], dict[str, dict[date, int]]]:
        by = self.query.by
        alike: dict[tuple[Any, ...], list[date]] = {}
        for day, labels in self.calendar.items():
            alike.setdefault(tuple(getattr(labels, name, None) for name in by), []).append(day)
        groups = [Group((), "")]
        numbered: dict[Hashable, dict[date, int]] = {}
        slots: dict[str, dict[date, int]] = {}
        for property, currency, *_ in self.hotels:
            if (owner := property if "property" in by else currency) not in numbered:
                first_slot, at = len(groups), by.index("property") if "property" in by else None
                groups += (
                    Group(
                        values if at is None else (*values[:at], property, *values[at + 1 :]),
                        currency,
                    )
                    for values in alike
                )
                runs = enumerate(alike.values(), first_slot)
                numbered[owner] = {day: slot for slot, days in runs for day in days}
            slots[property] = numbered[owner]
            if self.only is not None:
                slots[property] = {day: numbered[owner][day] for day in self.only[property]}
        return groups, slots


@dataclass(eq=False)
class Reading:
    sums: dict[Group, Sums] = field(default_factory=dict)
    zeros: dict[Group, Sums] = field(default_factory=dict)
    """What a group with no booking has, by its slot's group, if any of its days has an export."""
    coverage: dict[str, dict[date, int]] = field(default_factory=dict)
    """Each hotel's days that have data. Two days are comparable if their numbers are equal."""
    forecast_nights: dict[Group, int] = field(default_factory=dict)
    forecasts: list[tuple[SourceVersion, list[date]]] = field(default_factory=list)
    """The nights that are not history yet, by the snapshot that they come from."""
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


def hotels_in(document: sa.ColumnElement[str]) -> sa.TableValuedAlias:
    """A row for each hotel. `slots[1]` is the slot of the day `first`, and 0 leaves a day out."""
    columns = (
        sa.column("property", sa.Text),
        sa.column("currency", sa.Text),
        sa.column("slots", ARRAY(sa.Integer)),
    )
    rows = sa.func.json_to_recordset(sa.cast(document, sa.JSON))
    return rows.table_valued(*columns).render_derived(with_types=True)
