"""The bookings that a selection counts, and how much of each falls on which day."""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from arr_ingest.figures.filters import kept_by
from arr_ingest.figures.selection import Selection, hotels_in
from arr_ingest.tables import LONG_STAY_NIGHTS, days, facts, is_long_stay, versions
from counterfoil_contracts.arr_ingest.figures import SourceVersion
from counterfoil_runtime.ledger import Db

Column = sa.ColumnElement[Any]


async def find_versions(db: Db, selection: Selection) -> list[SourceVersion]:
    """The current versions whose bookings may fall on the selected days."""
    current = (
        sa.select(*versions.c["property", "business_date", "version_no", "id", "provisional"])
        .join_from(days, versions)
        .where(days.c.property.in_([hotel.property for hotel in selection.hotels]))
    )
    by_arrival = selection.query.basis == "arrival"
    start = selection.first - timedelta(0 if by_arrival else LONG_STAY_NIGHTS)
    rows = [*await db.execute(current.where(days.c.business_date.between(start, selection.last)))]
    if not by_arrival:
        long_stays = sa.select(facts.c.version_id).where(
            is_long_stay, facts.c.departure >= selection.first, facts.c.arrival < start
        )
        rows += await db.execute(current.where(days.c.current_version_id.in_(long_stays)))
    return [
        SourceVersion(
            property=property,
            report="arrivals",
            day=day,
            version_no=number,
            id=id,
            provisional=provisional,
        )
        for property, day, number, id, provisional in rows
        if not by_arrival or day in selection.slots_of(property)
    ]


def counted_stays(selection: Selection, rows: sa.Subquery) -> sa.Subquery:
    """The `rows` that the filters keep: one for each booking, or by stay for each of its nights.

    Beside their own columns they have `property`, `day`, `slot`, and the part of the booking that
    falls on that day: `counted_room_nights`, `counted_revenue` and `counted_opera_revenue`. Sharers
    and excluded rows are there too, with nothing to count.
    """
    hotels = hotels_in(sa.literal(selection.hotels_json(), sa.Text))
    source = hotels.join(versions, versions.c.property == hotels.c.property).join(
        rows, rows.c.version_id == versions.c.id
    )
    if selection.query.basis == "stay":
        offsets = sa.func.generate_series(0, _room_nights(rows) - 1).table_valued("offset")
        offsets = offsets.render_derived()
        source = source.join(offsets, sa.true())
        day, parts = rows.c.arrival + offsets.c.offset, _one_night(rows, offsets.c.offset)
    else:
        day = rows.c.arrival if selection.query.basis == "arrival" else check_out(rows)
        parts = {name: rows.c[name] for name in ("room_nights", "revenue", "opera_revenue")}
    slot = hotels.c.slots[sa.cast(day - sa.literal(selection.first, sa.Date), sa.Integer) + 1]
    stays = (
        sa.select(*(column for column in rows.c if column.name != "currency"))
        .add_columns(hotels.c.property, _currency(rows, hotels.c.currency).label("currency"))
        .add_columns(day.label("day"), slot.label("slot"))
        .add_columns(*(part.label(f"counted_{name}") for name, part in parts.items()))
        .select_from(source)
        .where(slot > 0, *kept_by(rows, selection.query.filters))
    )
    return stays.subquery()


def _currency(rows: sa.FromClause, of_hotel: Column) -> Column:
    """A cancellation may have none. A profile says CNY where a hotel's OPERA may say RMB."""
    is_the_hotels = (rows.c.currency == "") | ((rows.c.currency == "RMB") & (of_hotel == "CNY"))
    return sa.case((is_the_hotels, of_hotel), else_=rows.c.currency)


def _is_shared(rows: sa.FromClause) -> Column:
    return sa.func.jsonb_array_length(rows.c.nightly_rates) > 0


def _stretch_at(rows: sa.FromClause, index: int) -> Column:
    return sa.type_coerce(rows.c.nightly_rates, JSONB)[index]


def check_out(rows: sa.FromClause) -> Column:
    """A shared room is given up when its last guest leaves."""
    last = _stretch_at(rows, -1)
    end = sa.cast(last["first_night"].as_string(), sa.Date) + last["nights"].as_integer()
    return sa.case((_is_shared(rows), end), else_=rows.c.departure)


def _room_nights(rows: sa.FromClause) -> Column:
    """Day use takes one."""
    return sa.func.greatest(sa.cast(check_out(rows) - rows.c.arrival, sa.Integer), 1)


def _one_night(rows: sa.FromClause, offset: Column) -> dict[str, Column]:
    rates = (sa.column(name, sa.Numeric) for name in ("price", "opera_rate"))
    stretches = (
        sa.func.jsonb_to_recordset(rows.c.nightly_rates)
        .table_valued(sa.column("first_night", sa.Date), *rates)
        .render_derived(with_types=True)
    )

    def earned(rate: str, whole_stay: Column) -> Column:
        tonight = (
            sa.select(stretches.c[rate] * sa.func.greatest(rows.c.rooms, 1))
            .select_from(stretches)
            .where(stretches.c.first_night <= rows.c.arrival + offset)
            .order_by(stretches.c.first_night.desc())
            .limit(1)
            .correlate_except(stretches)
        )
        return sa.case(
            (_is_shared(rows), tonight.scalar_subquery()), else_=whole_stay / rows.c.nights
        )

    return {
        "room_nights": sa.case((rows.c.outcome == "sold", rows.c.rooms), else_=0),
        "revenue": earned("price", rows.c.revenue),
        "opera_revenue": earned("opera_rate", rows.c.opera_revenue),
    }
