"""The bookings that a selection counts, and how much of each falls on which day."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from arr_ingest import moved_bookings
from arr_ingest.figures.cancellations import STATUSES, with_channels
from arr_ingest.figures.selection import Selection
from arr_ingest.tables import LONG_STAY_NIGHTS, days, facts, is_long_stay, versions
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS, Filter
from counterfoil_runtime.ledger import Db, among

COMPANY_SEPARATOR = " / "
Column = sa.ColumnElement[Any]


async def find_versions(db: Db, selection: Selection) -> list[sa.Row[*tuple[Any, ...]]]:
    """The current versions whose bookings may fall on the selected days."""
    properties = [hotel.property for hotel in selection.hotels]
    current = (
        sa.select(*versions.c["id", "property", "business_date", "version_no", "provisional"])
        .join_from(days, versions)
        .where(days.c.property.in_(properties))
    )
    if selection.query.basis == "arrival":
        rows = await db.execute(
            current.where(days.c.business_date.between(selection.first, selection.last))
        )
        return [row for row in rows if row.business_date in selection.slots_of(row.property)]

    start = selection.first - timedelta(LONG_STAY_NIGHTS)
    long_stays = sa.select(facts.c.version_id).where(
        is_long_stay, facts.c.departure >= selection.first, facts.c.arrival < start
    )
    recent = current.where(days.c.business_date.between(start, selection.last))
    earlier = current.where(days.c.current_version_id.in_(long_stays))
    return list(await db.execute(sa.union_all(recent, earlier)))


async def counted_stays(db: Db, selection: Selection, version_ids: Collection[int]) -> sa.Subquery:
    """The facts that the filters keep: a row for each booking, or by stay for each of its nights.

    Beside the columns of `facts` it has `property`, `day`, `slot`, `company`, and the part of the
    booking that falls on that day: `counted_room_nights`, `counted_revenue` and
    `counted_opera_revenue`. Sharers and excluded rows are there too, with nothing to count.
    """
    rows = await moved_bookings.counted_rows(db, version_ids)
    if "channel" in selection.query.dimensions() and STATUSES.keys() & selection.metrics:
        rows = await with_channels(db, rows)
    hotels = selection.table()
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
        sa.select(rows, hotels.c.property)
        .add_columns(day.label("day"), slot.label("slot"), company_of(rows).label("company"))
        .add_columns(*(part.label(f"counted_{name}") for name, part in parts.items()))
        .select_from(source)
        .where(among(versions.c.id, version_ids), slot > 0)
        .where(*_kept_by(rows, selection.query.filters))
    )
    return stays.subquery()


async def unknown_values(db: Db, properties: Collection[str], filter: Filter) -> list[str]:
    """The filter's values that no booking of these hotels has, on any day."""
    name = company_of(facts) if filter.dimension == "company" else facts.c[filter.dimension]
    current = sa.select(days.c.current_version_id).where(days.c.property.in_(properties))
    unknown = list(filter.values)
    while unknown:  # each round stops at the first row that it finds
        matching = sa.select(facts.c.companies, name).where(
            facts.c.version_id.in_(current), has_any(facts, filter.dimension, unknown)
        )
        if not (row := (await db.execute(matching.limit(1))).first()):
            break
        found = [row[1], *row.companies] if filter.dimension == "company" else [row[1]]
        left = [value for value in unknown if value.lower() not in map(str.lower, found)]
        unknown = left if left != unknown else []
    return unknown


def company_of(rows: sa.FromClause) -> Column:
    """A booking with an agency and a company is one group, so that the groups add up."""
    return sa.func.array_to_string(rows.c.companies, COMPANY_SEPARATOR)


def has_any(rows: sa.FromClause, dimension: str, values: Collection[str]) -> Column:
    """Whether a row has one of the values, in upper or lower case."""
    wanted = sa.func.unnest(sa.literal(list(values), facts.c.companies.type)).column_valued()
    lowered = sa.func.array(sa.select(sa.func.lower(wanted)).scalar_subquery())
    if dimension != "company":
        return sa.func.coalesce(sa.func.lower(rows.c[dimension]) == sa.any_(lowered), False)
    name = sa.func.lower(company_of(rows))
    each = sa.func.string_to_array(
        sa.func.lower(sa.func.array_to_string(rows.c.companies, "\n")), "\n"
    )
    return (name == sa.any_(lowered)) | each.bool_op("&&")(lowered)


def _kept_by(rows: sa.FromClause, filters: Collection[Filter]) -> list[Column]:
    return [
        ~match if filter.exclude else match
        for filter in filters
        if filter.dimension in BOOKING_DIMENSIONS
        for match in [has_any(rows, filter.dimension, filter.values)]
    ]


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
    types = {"first_night": sa.Date(), "price": sa.Numeric(), "opera_rate": sa.Numeric()}
    stretches = (
        sa.func.jsonb_to_recordset(rows.c.nightly_rates)
        .table_valued(*(sa.column(name, type) for name, type in types.items()))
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
