"""Reads a committed day."""

from datetime import date
from uuid import UUID

import sqlalchemy as sa
from pydantic import AwareDatetime

from arr_ingest import access
from arr_ingest.flags import flags_among_days
from arr_ingest.tables import days, versions
from counterfoil_contracts.arr_ingest import origins
from counterfoil_contracts.arr_ingest.days import (
    Day,
    DayKey,
    DaySummary,
    DayWasErased,
    GetDay,
    Notice,
)
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

VERSIONS = sa.select(
    versions, days.c.current_version_id.is_not(None).label("current")
).outerjoin_from(versions, days)


class VersionRow(DayKey):
    id: int
    version_no: int
    current: bool
    job_id: UUID
    summary: DaySummary
    flags: tuple[Notice, ...]
    report: File | None
    committed_at: AwareDatetime

    def origin(self, *, names: bool = False) -> Origin:
        where = (self.property, self.business_date, self.version_no)
        return origins.version_origin(self.id, *where, names=names)


@feature.handles(GetDay)
async def get_day(query: GetDay, work: Work) -> Day:
    version = await find_version(work, query.property, query.business_date, query.version_no)
    flags = list(version.flags)
    if version.current:
        flags += await flags_among_days(work.db, version.id, version.property)
    return Day.model_validate(
        dict(version.summary)
        | dict(version)
        | {
            "daily_version_id": version.id,
            "warnings": (*flags, *version.summary.warnings),
            "origin": version.origin(),
        }
    )


async def find_version(
    work: Work, property: str, business_date: date, version_no: int | None = None
) -> VersionRow:
    """A version that the actor may read: the current one, unless a number is given."""
    access.require_reader(work.actor, property)
    which = versions.c.version_no == version_no if version_no else days.c.property.is_not(None)
    of_the_day = (versions.c.property == property, versions.c.business_date == business_date)
    if version := await work.db.first(VersionRow, VERSIONS.where(which, *of_the_day)):
        return version
    day = days.select().filter_by(property=property, business_date=business_date)
    known = (await work.db.execute(day)).first()
    if known and known.erasure_no and (version_no or 0) <= known.last_version_no:
        raise DayWasErased(
            Text(
                "{property} {day} was erased. Only an upload brings it back.",
                property=property,
                day=business_date,
            )
        )
    if not known:
        raise no_export(property, business_date)
    raise NotFound(
        Text(
            "{property} has no version {number} of {day}.",
            property=property,
            number=version_no,
            day=business_date,
        )
    )


def no_export(property: str, business_date: date) -> NotFound:
    return NotFound(
        Text("{property} has no export for {day}.", property=property, day=business_date)
    )
