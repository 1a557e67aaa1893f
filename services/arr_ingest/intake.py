"""Turns a file into a job. The same file under the same rules is the same job."""

from dataclasses import dataclass
from datetime import date
from operator import attrgetter
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import access, job_rows, rule_sets
from arr_ingest.job_rows import JOBS, JobRow
from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.reports.registry import REPORTS
from arr_ingest.tables import decisions, jobs, sources
from counterfoil_contracts.arr_ingest.jobs import JobAccepted, Trigger
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work


@dataclass(frozen=True)
class JobRequest:
    source_id: UUID
    trigger: Trigger
    file_name: str | None = None
    property: str | None = None
    business_date: date | None = None
    as_of: date | None = None
    dates: tuple[date, ...] | None = None


async def open_job(
    work: Work, request: JobRequest, *, overrides: bool = False
) -> tuple[UUID, bool]:
    """Returns the job's id and whether it is new. With `overrides`, it replaces corrections."""
    lock_source = (
        sa.select(sources.c.id).filter_by(id=request.source_id).with_for_update(key_share=True)
    )
    await work.db.execute(lock_source)
    in_force = await rule_sets.in_force(work.db)
    of_the_file = JOBS.where(jobs.c.source_id == request.source_id)
    earlier = await work.db.all(JobRow, of_the_file.order_by(jobs.c.decision_no.desc()))
    senders = [] if work.actor.kind == "service" else [work.actor.id]
    if same := _same_job(earlier, request, in_force):
        if senders and work.actor.id not in same.sender_ids:
            access.require_sender(work.actor, same.properties)
            await job_rows.change(work, same.id, sender_ids=jobs.c.sender_ids + senders)
        return same.id, False

    job_id = new_id()
    decision_no = await work.db.value(sa.select(decisions.next_value()))
    first_sent_no = earlier[-1].decision_no if earlier else decision_no
    row = jobs.insert().values(
        id=job_id,
        decision_no=decision_no,
        first_sent_no=first_sent_no,
        precedence=decision_no if overrides else first_sent_no,
        rule_sets=in_force,
        processor_version=PROCESSOR_VERSION,
        sender_ids=senders,
        status="accepted",
        accepted_at=work.now,
        trace_id=trace_id(),
        **vars(request),
    )
    await work.db.execute(row)
    work.publish(JobAccepted(job_id=job_id, trigger=request.trigger))
    return job_id, True


_options = attrgetter("property", "business_date", "as_of", "dates")


def _same_job(
    newest_first: list[JobRow], request: JobRequest, in_force: dict[str, str]
) -> JobRow | None:
    """Finds a job to reuse. None is reused once the file was processed under other rules."""
    for job in newest_first:
        if request.property and job.properties and request.property not in job.properties:
            continue
        if not _is_up_to_date(job, in_force):
            return None
        same = _options(job) == _options(request)
        # Another version may have become the current one since a day was last processed again.
        spent = "reprocess" in (job.trigger, request.trigger) and (
            job.trigger != request.trigger or job.status not in ("accepted", "processing")
        )
        if same and job.repeatable and not spent:
            return job
    return None


def _is_up_to_date(job: JobRow, in_force: dict[str, str]) -> bool:
    """Once a file's properties are known, only their rules are compared."""
    if job.processor_version != PROCESSOR_VERSION:
        return False
    if job.report and not REPORTS[job.report].uses_rules:
        return True
    return all(
        rule_sets.hash_for(p, job.rule_sets) == rule_sets.hash_for(p, in_force)
        for p in job.properties or {*job.rule_sets, *in_force}
    )
