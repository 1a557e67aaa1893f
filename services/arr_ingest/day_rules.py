"""Which rules each day's current version was made under."""

from datetime import date
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, rule_sets
from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.tables import days, jobs, versions
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.reprocessing import DayRules, DayUnderRules, GetDayRules
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()

_other = jobs.alias()
_UNDER_WAY = sa.exists().where(
    _other.c.source_id == jobs.c.source_id,
    _other.c.status.in_(("accepted", "processing")),
    _other.c.business_date.is_(None) | (_other.c.business_date == days.c.business_date),
    _other.c.dates.is_(None) | (days.c.business_date == sa.any_(_other.c.dates)),
)
_CURRENT = (
    sa.select(
        *versions.c["id", "property", "business_date", "version_no", "job_id"],
        *(
            versions.c.summary[name].label(name)
            for name in ("rule_set_sha256", "processor_version", "record_count")
        ),
        jobs.c.source_id,
        versions.c.report.is_not(None).label("has_workbook"),
        _UNDER_WAY.label("under_way"),
    )
    .select_from(days.join(versions).join(jobs))
    .order_by(days.c.business_date)
)


class CurrentVersion(DayKey):
    id: int
    version_no: int
    job_id: UUID
    has_workbook: bool
    rule_set_sha256: str
    processor_version: str
    record_count: int
    source_id: UUID
    under_way: bool
    """A job that has yet to commit may replace it, from the same file."""

    def is_outdated(self, in_force: str) -> bool:
        return (self.rule_set_sha256, self.processor_version) != (in_force, PROCESSOR_VERSION)

    def needs_processing(self, in_force: str) -> bool:
        return self.is_outdated(in_force) or self.under_way


@feature.handles(GetDayRules)
async def get_day_rules(query: GetDayRules, work: Work) -> DayRules:
    access.require_reader(work.actor, query.property)
    current = await current_versions(work.db, query.property, query.first, query.last)
    in_force = await rule_sets.live(work.db, query.property)
    names = await rule_sets.names_by_hash(work.db, query.property)
    return DayRules(
        in_force=names[in_force.rule_set_sha256],
        processor_version=PROCESSOR_VERSION,
        days=tuple(
            DayUnderRules(
                **dict(day),
                rules=names[day.rule_set_sha256],
                outdated=day.is_outdated(in_force.rule_set_sha256),
            )
            for day in current
        ),
    )


async def current_versions(db: Db, property: str, first: date, last: date) -> list[CurrentVersion]:
    wanted = _CURRENT.where(days.c.property == property, days.c.business_date.between(first, last))
    return await db.all(CurrentVersion, wanted)


def no_exports(property: str, first: date, last: date) -> NotFound:
    return NotFound(
        Text(
            "{property} has no arrivals from {first:date} to {last:date}.",
            property=property,
            first=first,
            last=last,
        )
    )
