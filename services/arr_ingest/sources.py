"""The stored files: one copy of each, and none that holds erased data."""

from uuid import UUID

from sqlalchemy.dialects.postgresql import insert

from arr_ingest.job_rows import JobRow, RedactSource
from arr_ingest.reports.registry import REPORTS
from arr_ingest.tables import sources
from counterfoil_contracts.values import Blob
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.work import Work

feature = Feature()


async def register(work: Work, blob: Blob) -> UUID:
    """Returns the file's id and locks its row. A new file is kept under the blob's key."""
    row = insert(sources).values(id=new_id(), **dict(blob))
    upsert = row.on_conflict_do_update(
        index_elements=[sources.c.sha256], set_={"size": row.excluded.size}
    )
    return UUID(str(await work.db.value(upsert.returning(sources.c.id))))


async def keep_one_copy(work: Work, job: JobRow, sent: Blob, *, needed: bool) -> None:
    """Deletes the spare copy. A job that will run gets the whole file, and redacts it after."""
    spare: str | None = sent.key
    if needed and (job.redacted or not job.source_key):
        whole = sources.update().filter_by(id=job.source_id).values(key=sent.key, redacted=None)
        await work.db.execute(whole)
        spare = job.source_key
    if spare and job.source_key != sent.key:
        work.start(DeleteObjects(keys=(spare,)))


@feature.works(RedactSource)
async def redact_source(task: RedactSource, lease: Lease) -> None:
    await redact(lease, task.source_id)


async def redact(lease: Lease, source_id: UUID) -> None:
    """Asks every report, since a file that could not be recognised may be of any."""
    for report in REPORTS.values():
        await report.redact(lease, source_id)
