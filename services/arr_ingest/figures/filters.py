"""The dimensions that a booking has by itself, and filters on them."""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, array

from arr_ingest.tables import days, facts
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS, Filter
from counterfoil_runtime.ledger import Db

Column = sa.ColumnElement[Any]


def value_in(rows: sa.FromClause, dimension: str) -> Column:
    """A booking with an agency and a company is one group, so that the groups add up."""
    if dimension == "company":
        return sa.func.array_to_string(rows.c.companies, sa.literal_column("' / '"))
    return rows.c[dimension]


def kept_by(rows: sa.FromClause, filters: Iterable[Filter]) -> list[Column]:
    return [
        _has_any(rows, filter.dimension, filter.values).is_distinct_from(sa.true())
        if filter.exclude
        else _has_any(rows, filter.dimension, filter.values)
        for filter in filters
        if filter.dimension in BOOKING_DIMENSIONS
    ]


async def unknown_values(db: Db, properties: Collection[str], filter: Filter) -> list[str]:
    """The filter's values that no booking of these hotels has, on any day."""
    current = sa.select(days.c.current_version_id).where(days.c.property.in_(properties))
    spellings = _spellings(facts, filter.dimension)
    unknown = list(filter.values)
    # Each round stops at the first row that has one of the values still sought.
    while unknown:
        value = sa.func.unnest(_texts(unknown)).column_valued()
        in_this_row = sa.select(value).where(sa.func.lower(value) == sa.any_(spellings))
        found = await db.value(
            sa.select(sa.func.array(in_this_row.correlate(facts).scalar_subquery()))
            .where(facts.c.version_id.in_(current), _has_any(facts, filter.dimension, unknown))
            .limit(1)
        )
        if not found:
            break
        unknown = [value for value in unknown if value not in found]
    return unknown


def _has_any(rows: sa.FromClause, dimension: str, values: Iterable[str]) -> Column:
    lowered = sa.select(sa.func.lower(sa.func.unnest(_texts(values))))
    return _spellings(rows, dimension).bool_op("&&")(sa.func.array(lowered.scalar_subquery()))


def _spellings(rows: sa.FromClause, dimension: str) -> Column:
    """The filter values that find a row, in lower case. Each of its companies does."""
    whole = array([sa.func.lower(value_in(rows, dimension))])
    if dimension != "company":
        return whole
    lines = sa.func.lower(sa.func.array_to_string(rows.c.companies, "\n"))
    return sa.func.array_cat(whole, sa.func.string_to_array(lines, "\n"))


def _texts(values: Iterable[str]) -> Column:
    return sa.cast(list(values), ARRAY(sa.Text))
