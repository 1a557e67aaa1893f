"""Opens a job for a file that a trigger found, unless its hash was seen before."""

from collections.abc import Collection
from typing import IO

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest.intake import JobRequest, open_job
from arr_ingest.job_rows import ProcessJob
from arr_ingest.sources import register
from arr_ingest.tables import seen_objects, sources
from counterfoil_contracts.arr_ingest.jobs import Trigger
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.telemetry import span

Stamp = tuple[str, str]
"""A file's location, and a tag that changes with its content."""


async def unseen(lease: Lease, stamps: Collection[Stamp]) -> set[Stamp]:
    among = sa.tuple_(seen_objects.c.key, seen_objects.c.etag).in_(stamps)
    return set(stamps) - set(
        map(tuple, await lease.reads.execute(seen_objects.select().where(among)))
    )


async def import_file(
    lease: Lease, file: IO[bytes], name: str, trigger: Trigger, stamp: Stamp | None = None
) -> None:
    """Erased files count as seen, so no trigger brings an erased day back."""
    with span(f"take from {trigger}"):
        blob = await lease.objects.own.put(str(new_id()), file)
        async with lease.step() as work:
            await work.db.lock("arrival", blob.sha256)
            if await work.db.value(sa.select(sources.c.id).filter_by(sha256=blob.sha256)):
                work.start(DeleteObjects(keys=(blob.key,)))
            else:
                request = JobRequest(await register(work, blob), trigger, name[-255:])
                job_id, new = await open_job(work, request)
                if new:
                    work.start(ProcessJob(job_id=job_id))
            if stamp:
                await work.db.execute(insert(seen_objects).values(stamp).on_conflict_do_nothing())
