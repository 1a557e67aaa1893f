"""Lists a day's versions, restores one, or processes one again under the current rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, commit, job_rows, rule_sets
from arr_ingest.day_rules import current_versions
from arr_ingest.days import VERSIONS, VersionRow, find_version
from arr_ingest.intake import JobRequest, open_job
from arr_ingest.job_rows import JobRow
from arr_ingest.reports.arrivals.storage import set_current_version
from arr_ingest.tables import decisions, versions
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
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(ListVersions)
async def list_versions(query: ListVersions, work: Work) -> Page[DayVersion]:
    access.require_reader(work.actor, query.property)
    of_the_day = VERSIONS.where(
        versions.c.property == query.property, versions.c.business_date == query.business_date
    )
    page = await work.db.page(VersionRow, of_the_day, versions.c.version_no, query.paging)
    return Page(items=await _listed(work.db, query.property, page.items), next=page.next)


@feature.handles(RestoreVersion)
async def restore_version(command: RestoreVersion, work: Work) -> DayVersion:
    await commit.lock_days(work.db)
    version = await find_version(work, command.property, command.business_date, command.version_no)
    key = dict(version.key())
    now = await work.db.value(sa.select(decisions.next_value()))
    await set_current_version(work.db, version.key(), version.id, decision_no=now, precedence=now)
    work.publish(DayRestored(**key, daily_version_id=version.id, version_no=version.version_no))
    [listed] = await _listed(work.db, version.property, [version])
    return listed.model_copy(update={"current": True})


@feature.handles(ReprocessDay)
async def reprocess_day(command: ReprocessDay, work: Work) -> Accepted:
    version = await find_version(work, command.property, command.business_date, command.version_no)
    job = await job_rows.get(work.db, version.job_id)
    job.kept_source()
    day = version.business_date
    current = await current_versions(work.db, version.property, day, day)
    in_force = (await rule_sets.live(work.db, version.property)).rule_set_sha256
    sees_the_job = all(access.may_read(work.actor, property) for property in job.properties)
    up_to_date = any(c.id == version.id and not c.needs_processing(in_force) for c in current)
    if up_to_date and sees_the_job:
        return Accepted(job_id=job.id)
    job_id = await process_again(work, job, version.property, [day], overrides=not version.current)
    return Accepted(job_id=job_id)


async def process_again(
    work: Work, job: JobRow, property: str, dates: Sequence[date], *, overrides: bool = False
) -> UUID:
    """Starts one job for these days of an earlier job's source."""
    request = JobRequest(job.source_id, "reprocess", job.file_name, property, dates[0])
    if len(dates) > 1:
        request = replace(request, business_date=None, dates=tuple(dates))
    job_id, new = await open_job(work, request, overrides=overrides)
    if new:
        await job_rows.queue(work, job_id)
    return job_id


async def _listed(db: Db, property: str, rows: Iterable[VersionRow]) -> tuple[DayVersion, ...]:
    names = await rule_sets.names_by_hash(db, property)
    return tuple(
        DayVersion(
            **dict(version.summary) | dict(version),
            daily_version_id=version.id,
            rules=names[version.summary.rule_set_sha256],
        )
        for version in rows
    )
