"""Figures and rows across days. Only each day's current version counts."""

from datetime import date
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from arr_ingest import access, moved_bookings
from arr_ingest.figures.bookings import read_bookings
from arr_ingest.figures.calendars import own_calendar
from arr_ingest.figures.hotels import Hotel
from arr_ingest.figures.metrics import values_of
from arr_ingest.figures.selection import Selection, Sums, totals_of
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest import origins
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation, RowFact
from counterfoil_contracts.arr_ingest.figures import FiguresQuery, Metric
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_ROWS
from counterfoil_contracts.arr_ingest.periods import (
    GetPeriod,
    Group,
    Period,
    PeriodDay,
    PeriodFigures,
)
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

_METRICS: tuple[Metric, ...] = (
    *("rooms", "rooms_sold", "room_nights"),
    *("revenue", "arr", "opera_revenue", "opera_arr"),
)


class _Row(RowFact):
    property: str
    version_id: int
    version_no: int
    guest_name: str
    counts_on: date | None


@feature.handles(GetPeriod)
async def get_period(query: GetPeriod, work: Work) -> Period:
    access.require_reader(work.actor, query.property)
    asked = FiguresQuery(
        metrics=_METRICS,
        first=query.first,
        last=query.last,
        by=("day" if query.by == "business_date" else query.by,),
    )
    calendar = own_calendar(asked)
    reading = await read_bookings(
        work.db, Selection(asked, _METRICS, [Hotel(query.property)], calendar)
    )
    return Period(
        **dict(query),
        totals=tuple(
            PeriodFigures.model_validate(_figures(sums, currency))
            for currency, sums in sorted(totals_of(reading.sums).items())
        ),
        groups=tuple(
            Group.model_validate(_figures(sums, currency) | {"name": str(name)})
            for ((name,), currency), sums in sorted(reading.sums.items())
        ),
        days=tuple(
            PeriodDay(**dict(v), business_date=v.day, daily_version_id=v.id, origin=v.origin)
            for v in sorted(reading.versions, key=attrgetter("day"))
        ),
        missing_days=tuple(sorted(calendar.keys() - reading.coverage.get(query.property, ()))),
        warnings=tuple(warning for warning in reading.warnings if warning.code == "on_two_days"),
    )


def _figures(sums: Sums, currency: str) -> dict[Any, object]:
    return {"currency": currency, **values_of(sums, _METRICS, currency)}


@feature.handles(FindReservations)
async def find_reservations(query: FindReservations, work: Work) -> Page[Reservation]:
    rows = (
        sa.select(facts, versions.c.property, versions.c.version_no, moved_bookings.COUNTS_ON)
        .join_from(facts, versions, facts.c.version_id == versions.c.id)
        .where(access.readable(work.actor, versions.c.property))
    )
    given = query.model_dump(include={"property", "business_date", "version_no"}, exclude_none=True)
    rows = rows.where(*(versions.c[name] == value for name, value in given.items()))
    if query.version_no is None:
        rows = rows.join(days, days.c.current_version_id == versions.c.id)
    if query.number is not None:
        number = query.number.strip()
        rows = rows.where((facts.c.confirmation_no == number) | (facts.c.reservation_id == number))
    if query.outcomes:
        rows = rows.where(facts.c.outcome.in_(query.outcomes))
    place = facts.c.version_id * (MAX_EXPORT_ROWS + 1) + facts.c.row_no
    page = await work.db.page(_Row, rows, place, query.paging, ascending=True)
    return Page(items=tuple(map(_reservation, page.items)), next=page.next)


def _reservation(row: _Row) -> Reservation:
    where = (row.version_id, row.property, row.arrival, row.version_no)
    return Reservation(**dict(row), origin_receipt=origins.version_origin(*where, names=True))
