"""Hotels' profiles, and the span of each one's data."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access
from arr_ingest.hotel_names import distinct_names
from arr_ingest.job_rows import ImportWaitingFiles
from arr_ingest.tables import budgets, days, profiles, snapshots
from counterfoil_contracts.arr_ingest.properties import (
    CurrencyInUse,
    GetProperty,
    KnownProperty,
    ListProperties,
    PutProfile,
)
from counterfoil_contracts.i18n import Text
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
    await work.db.lock("profiles")  # a name is checked against every other hotel's
    # Only hotels that the actor may see: a refusal would give away any other.
    others = KNOWN.select().where(
        access.readable(work.actor, KNOWN.c.property), KNOWN.c.property != command.property
    )
    names = distinct_names(command, await work.db.all(KnownProperty, others))
    if not command.relabel:
        await _keep_currency(work, command)
    profile = command.model_dump(exclude={"relabel"})
    profile |= {"names": names, "updated_by": work.actor.id, "updated_at": work.now}
    row = insert(profiles).values(profile)
    await work.db.execute(row.on_conflict_do_update(profiles.primary_key, set_=profile))
    work.start(ImportWaitingFiles(property=command.property))
    return await find_property(work, command.property)


async def _keep_currency(work: Work, command: PutProfile) -> None:
    """Snapshots and budgets store no currency: they are in whichever the profile has."""
    in_use = (sa.exists().where(t.c.property == command.property) for t in (snapshots, budgets))
    stored = sa.select(profiles.c.currency).filter_by(property=command.property)
    currency = await work.db.value(stored.where(sa.or_(*in_use)))
    if currency not in (None, command.currency):
        raise CurrencyInUse(
            Text(
                "{property} has figures in {old}, which would be shown as {new} without being "
                "converted. If {old} was a mistake, choose to relabel them.",
                property=command.property,
                old=currency,
                new=command.currency,
            )
        )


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
