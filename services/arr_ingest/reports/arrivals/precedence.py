"""Decides whether a job's version becomes current, and which days a job must skip.

Accepting a job, restoring a version and erasing a day each take the next decision number. A job's
precedence is its own number if its file is new, or if the sender named the day. A file that is
only sent or processed again keeps its first job's number, so it can't undo a later decision.
"""

from collections.abc import Collection
from typing import Literal
from uuid import UUID

import sqlalchemy as sa

from arr_ingest.job_rows import JobRow
from arr_ingest.processor.records import ARRIVED
from arr_ingest.tables import days, facts, jobs, versions
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_runtime.ledger import Db

SkipReason = Literal["day_erased", "corrected_since", "has_arrivals"]

_IS_GAP = sa.and_(
    versions.c.summary["record_count"].as_integer() == 0,
    jobs.c.business_date.is_(None) | (jobs.c.trigger == "reprocess"),
    jobs.c.decision_no == days.c.decision_no,
)
_HAS_ARRIVALS = sa.exists().where(
    facts.c.version_id == days.c.current_version_id, sa.func.upper(facts.c.status).in_(ARRIVED)
)
MAY_BRING_BACK = (jobs.c.trigger == "upload") & (jobs.c.precedence == jobs.c.decision_no)
"""Jobs that may bring an erased day back: an upload of a new file, or one that names the day."""


class DayState(DayKey):
    current_version_id: int | None
    source_id: UUID | None
    decision_no: int
    precedence: int
    erasure_no: int
    is_open_gap: bool
    """The day is empty only because a file skipped it, and has no version from the job's file."""

    def follows(self, job: JobRow, *, has_arrivals: bool) -> bool:
        """Whether the job's version becomes the current one, whichever job finishes last."""
        if job.source_id == self.source_id:
            return job.decision_no > self.decision_no
        return job.precedence > self.precedence or (self.is_open_gap and has_arrivals)


async def states_of(db: Db, job: JobRow, wanted: Collection[DayKey]) -> dict[DayKey, DayState]:
    earlier, its_job = versions.alias(), jobs.alias()
    has_own_version = sa.exists().where(
        earlier.c.property == days.c.property,
        earlier.c.business_date == days.c.business_date,
        its_job.c.id == earlier.c.job_id,
        its_job.c.source_id == job.source_id,
    )
    is_open_gap = (_IS_GAP & ~has_own_version).is_(True).label("is_open_gap")
    states = (
        sa.select(days, jobs.c.source_id, is_open_gap)
        .select_from(days.outerjoin(versions).outerjoin(jobs))
        .where(_among(wanted))
    )
    return {state.key(): state for state in await db.all(DayState, states)}


def gaps_among(wanted: Collection[DayKey], in_file: Collection[DayKey]) -> set[DayKey]:
    """The wanted days that have no rows. A file with no rows at all has no gaps."""
    return set(wanted).difference(in_file) if in_file else set()


async def days_to_skip(
    db: Db,
    job: JobRow,
    wanted: Collection[DayKey],
    in_file: Collection[DayKey],
    without_arrivals: Collection[DayKey] = (),
) -> dict[DayKey, SkipReason]:
    """The `wanted` days that get no new version, and why. `in_file` lists the days with rows."""
    brings_back = await db.value(sa.select(MAY_BRING_BACK).where(jobs.c.id == job.id))
    sent_again = job.precedence < job.decision_no
    gaps = gaps_among(wanted, in_file)
    in_use = await db.all(DayKey, days.select().where(_among(gaps), _HAS_ARRIVALS)) if gaps else []
    causes: dict[DayKey, SkipReason] = dict.fromkeys(in_use, "has_arrivals")
    for day, state in (await states_of(db, job, wanted)).items():
        has_rows = day not in gaps and day not in job.redacted_days()
        stays_erased = state.current_version_id is None and not (brings_back and has_rows)
        follows = state.follows(job, has_arrivals=day not in without_arrivals)
        if stays_erased or state.erasure_no > job.decision_no:
            causes[day] = "day_erased"
        elif sent_again and state.source_id != job.source_id and not follows:
            causes[day] = "corrected_since"
    return causes


async def known_days_to_skip(db: Db, job: JobRow) -> frozenset[DayKey]:
    """The days to skip that are known before parsing, from earlier jobs and from erasures."""
    earlier = await db.values(sa.select(jobs.c.days_in_file).filter_by(source_id=job.source_id))
    known = {DayKey.model_validate(day) for days_in_file in earlier for day in days_in_file}
    known.update(await erased_days(db))
    return frozenset(await days_to_skip(db, job, known, in_file=known)) if known else frozenset()


async def erased_days(db: Db) -> list[DayKey]:
    """The erased days that no upload has brought back."""
    erased = days.select().where(days.c.erasure_no > 0, days.c.current_version_id.is_(None))
    return await db.all(DayKey, erased)


def _among(wanted: Collection[DayKey]) -> sa.ColumnElement[bool]:
    keys = [(day.property, day.business_date) for day in wanted]
    return sa.tuple_(days.c.property, days.c.business_date).in_(keys)
