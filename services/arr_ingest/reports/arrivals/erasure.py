"""Erases a day: its rows, in the ledger and in the stored files, and whatever was made from it."""

from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access, commit, erasure
from arr_ingest.days import no_export
from arr_ingest.reports.arrivals.redaction import MAY_HOLD_ANY_DAY
from arr_ingest.reports.arrivals.storage import set_current_version
from arr_ingest.tables import days, decisions, facts, jobs, sources, unpublished, versions
from counterfoil_contracts.arr_ingest import origins
from counterfoil_contracts.arr_ingest.days import DayErased, DayKey
from counterfoil_contracts.arr_ingest.versions import (
    EraseDay,
    Erasure,
)
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(EraseDay)
async def erase_day(command: EraseDay, work: Work) -> Erasure:
    access.require_reader(work.actor, command.property)
    day = DayKey(property=command.property, business_date=command.business_date)
    await commit.lock_days(work.db)

    # Failed jobs count too, since their files hold the same guests.
    holds_it = jobs.c.days_in_file.contains([day])
    job_ids = await work.db.values(sa.select(jobs.c.id).where(holds_it))
    if not job_ids:
        raise no_export(day.property, day.business_date)
    decision_no = await work.db.value(sa.select(decisions.next_value()))
    version_ids = await _delete_day(work, day, job_ids, decision_no)

    ours = jobs.update().where(jobs.c.id.in_(job_ids))
    await work.db.execute(ours.values(exception_report=None))
    has_versions = sa.exists().where(versions.c.job_id == jobs.c.id)
    spent = ours.where(~has_versions | (jobs.c.business_date == day.business_date))
    await work.db.execute(spent.values(repeatable=False))

    stored = sa.select(sources.c.id).join_from(jobs, sources).where(sources.c.key.is_not(None))
    source_ids = await work.db.values(stored.where(holds_it | MAY_HOLD_ANY_DAY).distinct())
    receipt_ids = (*map(origins.version_receipt, version_ids), *map(origins.job_receipt, job_ids))
    work.publish(DayErased(**dict(day), receipt_ids=receipt_ids))
    return await erasure.begin(
        work, "arrivals", day, receipt_ids, source_ids, decision_no=decision_no
    )


async def _delete_day(work: Work, day: DayKey, job_ids: list[UUID], decision_no: int) -> list[int]:
    """Deletes the day's rows, versions and unpublished workbooks. Returns the versions' ids."""
    key = dict(day)
    known = insert(days).values(**key, last_version_no=0, decision_no=0)
    await work.db.execute(known.on_conflict_do_nothing())
    await set_current_version(work.db, day, None, erasure_no=decision_no)

    version_ids = await work.db.values(sa.select(versions.c.id).filter_by(**key))
    of_the_day = unpublished.c.version_id.in_(version_ids) | unpublished.c.version_id.is_(None)
    await erasure.delete_unpublished(work, unpublished.c.job_id.in_(job_ids), of_the_day)
    await work.db.execute(facts.delete().where(facts.c.version_id.in_(version_ids)))
    await work.db.execute(versions.delete().filter_by(**key))
    return version_ids
