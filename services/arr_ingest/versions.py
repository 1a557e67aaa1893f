"""Lists a day's versions, restores one, or processes one again under the current rules."""

import sqlalchemy as sa

from arr_ingest import access, commit, job_rows, rule_sets
from arr_ingest.days import VERSIONS, VersionRow, find_version
from arr_ingest.intake import JobRequest, open_job
from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.reports.arrivals.storage import set_current_version
from arr_ingest.tables import decisions, jobs, versions
from counterfoil_contracts.arr_ingest.days import DayRestored
from counterfoil_contracts.arr_ingest.jobs import Accepted
from counterfoil_contracts.arr_ingest.versions import (
    DayVersion,
    ListVersions,
    ReprocessDay,
    RestoreVersion,
)
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(ListVersions)
async def list_versions(query: ListVersions, work: Work) -> Page[DayVersion]:
    access.require_reader(work.actor, query.property)
    of_the_day = VERSIONS.where(
        versions.c.property == query.property, versions.c.business_date == query.business_date
    )
    page = await work.db.page(VersionRow, of_the_day, versions.c.version_no, query.paging)
    return Page(items=tuple(map(_listed, page.items)), next=page.next)


@feature.handles(RestoreVersion)
async def restore_version(command: RestoreVersion, work: Work) -> DayVersion:
    await commit.lock_days(work.db)
    version = await find_version(work, command.property, command.business_date, command.version_no)
    key = dict(version.key())
    now = await work.db.value(sa.select(decisions.next_value()))
    await set_current_version(work.db, version.key(), version.id, decision_no=now, precedence=now)
    work.publish(DayRestored(**key, daily_version_id=version.id, version_no=version.version_no))
    return _listed(version.model_copy(update={"current": True}))


@feature.handles(ReprocessDay)
async def reprocess_day(command: ReprocessDay, work: Work) -> Accepted:
    version = await find_version(work, command.property, command.business_date, command.version_no)
    job = await job_rows.get(work.db, version.job_id)
    job.kept_source()
    made_with = (version.summary.rule_set_sha256, version.summary.processor_version)
    in_force = rule_sets.hash_for(version.property, await rule_sets.in_force(work.db))
    under_way = sa.exists().where(
        jobs.c.source_id == job.source_id,
        jobs.c.status.in_(("accepted", "processing")),
        jobs.c.business_date.is_(None) | (jobs.c.business_date == version.business_date),
    )
    up_to_date = version.current and made_with == (in_force, PROCESSOR_VERSION)
    sees_the_job = all(access.may_read(work.actor, property) for property in job.properties)
    if up_to_date and sees_the_job and not await work.db.value(sa.select(under_way)):
        return Accepted(job_id=job.id)
    request = JobRequest(job.source_id, "reprocess", job.file_name, **dict(version.key()))
    job_id, new = await open_job(work, request, overrides=not version.current)
    if new:
        await job_rows.queue(work, job_id)
    return Accepted(job_id=job_id)


def _listed(version: VersionRow) -> DayVersion:
    return DayVersion(**dict(version.summary) | dict(version), daily_version_id=version.id)
