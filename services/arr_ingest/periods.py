"""Figures and rows across days. Only each day's current version counts."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from arr_ingest import access, moved_bookings
from arr_ingest.processor.money import average, rounded
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation, RowFact
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_ROWS
from counterfoil_contracts.arr_ingest.periods import (
    Dimension,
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


class _Row(RowFact):
    property: str
    version_id: int
    version_no: int
    guest_name: str
    counts_on: date | None


@feature.handles(GetPeriod)
async def get_period(query: GetPeriod, work: Work) -> Period:
    access.require_reader(work.actor, query.property)
    current = (
        sa.select(versions.c.id, versions.c.business_date, versions.c.version_no)
        .add_columns(versions.c.summary["provisional"])
        .join_from(days, versions)
        .where(days.c.property == query.property)
        .where(days.c.business_date.between(query.first, query.last))
        .order_by(days.c.business_date)
    )
    found = {
        day: PeriodDay(
            business_date=day,
            daily_version_id=id,
            version_no=number,
            provisional=provisional,
            origin=access.version_origin(id, query.property, day, number, names=False),
        )
        for id, day, number, provisional in await work.db.execute(current)
    }
    version_ids = [day.daily_version_id for day in found.values()]
    counted = await moved_bookings.counted_rows(work.db, query.property, version_ids)
    rows = (await work.db.execute(_sums(counted, query.by), {"version_ids": version_ids})).all()
    every_day = (query.first + timedelta(n) for n in range((query.last - query.first).days + 1))
    return Period(
        **dict(query),
        totals=tuple(_figures(row) for row in rows if row.name is None),
        groups=tuple(
            Group(name=str(r.name), **dict(_figures(r))) for r in rows if r.name is not None
        ),
        days=tuple(found.values()),
        missing_days=tuple(day for day in every_day if day not in found),
        warnings=tuple(await moved_bookings.warning_of(work.db, version_ids)),
    )


def _sums(rows: sa.Subquery, by: Dimension) -> sa.Select[*tuple[Any, ...]]:
    """A line for each group and currency, and each currency's total, which has no name."""
    name = rows.c["arrival" if by == "business_date" else by]
    sold = sa.case((rows.c.outcome == "sold", rows.c.rooms), else_=0).label("rooms_sold")
    added = (sold, *rows.c["rooms", "room_nights", "revenue", "opera_revenue"])
    return (
        sa.select(name.label("name"), rows.c.currency)
        .add_columns(*(sa.func.sum(figure).label(figure.name) for figure in added))
        .where(rows.c.channel.is_not(None))
        .group_by(rows.c.currency, sa.func.rollup(name))
        .order_by(name, rows.c.currency)
    )


def _figures(sums: sa.Row[*tuple[Any, ...]]) -> PeriodFigures:
    def money(prefix: str, revenue: Decimal) -> dict[str, Decimal | None]:
        arr = average(revenue, sums.room_nights, sums.currency)
        return {f"{prefix}revenue": rounded(revenue, sums.currency), f"{prefix}arr": arr}

    amounts = money("", sums.revenue) | money("opera_", sums.opera_revenue)
    return PeriodFigures.model_validate(sums._asdict() | amounts)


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
    return Reservation(**dict(row), origin_receipt=access.version_origin(*where, names=True))
