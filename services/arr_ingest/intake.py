"""Turns a file into a job. The same file under the same rules is the same job."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import access, job_rows, rule_sets
from arr_ingest.job_rows import JOBS, JobRow
from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.tables import jobs, sources
from counterfoil_contracts.arr_ingest.jobs import Trigger
from counterfoil_contracts.values import Blob
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.litter import DeleteObjects
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work


@dataclass(frozen=True)
class Wanted:
    source_id: UUID
    trigger: Trigger
    file_name: str | None = None
    property: str | None = None
    business_date: date | None = None


async def keep_source(work: Work, blob: Blob) -> UUID:
    """Keeps one copy of each file."""
    row = insert(sources).values(id=new_id(), **dict(blob))
    kept = sa.func.coalesce(sources.c.key, row.excluded.key)
    upsert = row.on_conflict_do_update(index_elements=[sources.c.sha256], set_={"key": kept})
    source = (await work.db.execute(upsert.returning(sources.c.id, sources.c.key))).one()
    if source.key != blob.key:
        work.start(DeleteObjects(keys=(blob.key,)))
    return UUID(str(source.id))


async def open_job(work: Work, wanted: Wanted) -> tuple[UUID, bool]:
    """The job's id, and whether it is new."""
    in_turn = sa.select(sources.c.id).filter_by(id=wanted.source_id).with_for_update(key_share=True)
    await work.db.execute(in_turn)
    in_force = await rule_sets.in_force(work.db)
    senders = [] if work.actor.kind == "service" else [work.actor.id]
    if same := await _same_job(work, wanted, in_force):
        if senders and work.actor.id not in same.sender_ids:
            access.require_sender(work.actor, same.properties)
            await job_rows.change(work, same.id, sender_ids=jobs.c.sender_ids + senders)
        return same.id, False

    essentials = [
        wanted.source_id,
        wanted.property,
        wanted.business_date,
        PROCESSOR_VERSION,
        in_force,
    ]
    job_id = new_id()
    row = jobs.insert().values(
        id=job_id,
        identity=hashlib.sha256(json.dumps(essentials, default=str).encode()).hexdigest(),
        rule_sets=in_force,
        processor_version=PROCESSOR_VERSION,
        sender_ids=senders,
        status="accepted",
        accepted_at=work.now,
        trace_id=trace_id(),
        **vars(wanted),
    )
    await work.db.execute(row)
    return job_id, True


async def _same_job(work: Work, wanted: Wanted, in_force: dict[str, str]) -> JobRow | None:
    """Once a file's properties are known, other hotels' rules no longer matter to it."""
    earlier = JOBS.where(
        jobs.c.identity.is_not(None),
        jobs.c.source_id == wanted.source_id,
        jobs.c.property.is_not_distinct_from(wanted.property),
        jobs.c.business_date.is_not_distinct_from(wanted.business_date),
        jobs.c.processor_version == PROCESSOR_VERSION,
    )
    for job in await work.db.all(JobRow, earlier.order_by(jobs.c.id.desc())):
        matter = job.properties or {*job.rule_sets, *in_force}
        if all(
            rule_sets.hash_for(p, job.rule_sets) == rule_sets.hash_for(p, in_force) for p in matter
        ):
            return job
    return None
