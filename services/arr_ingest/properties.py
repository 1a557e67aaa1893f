"""Hotels' profiles, and the span of each one's data."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access
from arr_ingest.tables import days, profiles, snapshots
from counterfoil_contracts.arr_ingest.properties import (
    GetProperty,
    KnownProperty,
    ListProperties,
    PutProfile,
)
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


def _span(
    property: sa.ColumnElement[str], *where: sa.ColumnElement[bool], **ends: sa.ColumnElement[Any]
) -> sa.Subquery:
    labelled = (end.label(name) for name, end in ends.items())
    return sa.select(property, *labelled).where(*where).group_by(property).subquery()


_ARRIVALS = _span(
    days.c.property,
    days.c.current_version_id.is_not(None),
    first_day=sa.func.min(days.c.business_date),
    last_day=sa.func.max(days.c.business_date),
)
_NIGHTS = _span(
    snapshots.c.property,
    first_night=sa.func.min(snapshots.c.first_night),
    last_night=sa.func.max(snapshots.c.last_night),
    last_as_of=sa.func.max(snapshots.c.as_of),
)
KNOWN = (
    sa.select(
        sa.func.coalesce(profiles.c.property, _ARRIVALS.c.property).label("property"),
        sa.func.coalesce(profiles.c.names, sa.text("'{}'")).label("names"),
        *profiles.c["currency", "time_zone"],
        *_ARRIVALS.c["first_day", "last_day"],
        *_NIGHTS.c["first_night", "last_night", "last_as_of"],
    )
    .join_from(profiles, _ARRIVALS, profiles.c.property == _ARRIVALS.c.property, full=True)
    .outerjoin(_NIGHTS, _NIGHTS.c.property == profiles.c.property)
    .subquery()
)
"""A `KnownProperty` in each row."""


@feature.handles(PutProfile)
async def put_profile(command: PutProfile, work: Work) -> KnownProperty:
    profile = dict(command) | {"updated_by": work.actor.id, "updated_at": work.now}
    row = insert(profiles).values(profile)
    await work.db.execute(row.on_conflict_do_update(profiles.primary_key, set_=profile))
    return await find_property(work, command.property)


@feature.handles(GetProperty)
async def get_property(query: GetProperty, work: Work) -> KnownProperty:
    return await find_property(work, query.property)


@feature.handles(ListProperties)
async def list_properties(query: ListProperties, work: Work) -> Page[KnownProperty]:
    known = KNOWN.select().where(access.readable(work.actor, KNOWN.c.property))
    return await work.db.page(KnownProperty, known, KNOWN.c.property, query.paging, ascending=True)


async def find_property(work: Work, property: str) -> KnownProperty:
    """A hotel that the actor may read."""
    access.require_reader(work.actor, property)
    if known := await work.db.first(KnownProperty, KNOWN.select().filter_by(property=property)):
        return known
    raise access.no_property(property)
