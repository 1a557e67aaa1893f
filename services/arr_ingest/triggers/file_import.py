"""Opens a job for a file that a trigger found, unless it was taken before."""

from collections.abc import Collection
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import job_rows, sources
from arr_ingest.intake import JobRequest, open_job
from arr_ingest.job_rows import JOBS, ImportWaitingFiles, JobRow, ProcessJob
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.reports.registry import recognise
from arr_ingest.tables import jobs, profiles, seen_objects
from counterfoil_contracts.arr_ingest.jobs import JobError, Trigger
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Work

feature = Feature()

_FAULTS_OF_OPTIONS = ("no_profile", "as_of_in_future", "as_of_too_early")

Stamp = tuple[str, str]
"""A file's location, and a tag that changes with its content."""


async def unseen(lease: Lease, stamps: Collection[Stamp]) -> set[Stamp]:
    among = sa.tuple_(seen_objects.c.key, seen_objects.c.etag).in_(stamps)
    return set(stamps) - set(
        map(tuple, await lease.reads.execute(seen_objects.select().where(among)))
    )


async def import_file(
    lease: Lease, workspace: JobWorkspace, path: str, trigger: Trigger, stamp: Stamp | None = None
) -> None:
    """Takes the workspace's source. Erased files count as taken, so no trigger undoes an erasure.

    Two hotels' files may have the same bytes if the report names no hotel, so each gets a job.
    """
    with span(f"take from {trigger}"):
        report = await recognise(workspace)
        by_folder = not (isinstance(report, JobError) or report.names_its_property)
        blob, name = await workspace.put(workspace.source), path[-255:]
        async with lease.step() as work:
            source_id = await sources.register(work, blob)
            hotel = await _hotel_of(work.db, path) if by_folder else None
            alike = _of_hotel(hotel) if hotel else jobs.c.file_name == name
            if await _was_taken(work.db, source_id, alike if by_folder else sa.true()):
                work.start(DeleteObjects(keys=(blob.key,)))
            else:
                job_id = await _start(work, JobRequest(source_id, trigger, name, hotel))
                job = await job_rows.get(work.db, job_id)
                await sources.keep_one_copy(work, job, blob, needed=True)
            if stamp:
                await work.db.execute(insert(seen_objects).values(stamp).on_conflict_do_nothing())


@feature.works(ImportWaitingFiles, at_once=1)
async def import_waiting_files(task: ImportWaitingFiles, lease: Lease) -> None:
    """The files that came into a hotel's folder before it had a profile, in their order."""
    waiting = JOBS.where(
        jobs.c.trigger != "upload",
        jobs.c.error["code"].as_string() == "property_not_stated",
        sa.func.upper(jobs.c.file_name).contains(f"{task.property}/", autoescape=True),
    )
    for job in await lease.reads.all(JobRow, waiting.order_by(jobs.c.decision_no)):
        async with lease.step() as work:
            hotel = await _hotel_of(work.db, job.file_name or "")
            if hotel and not await _was_taken(work.db, job.source_id, _of_hotel(hotel)):
                await _start(work, JobRequest(job.source_id, job.trigger, job.file_name, hotel))


async def _hotel_of(db: Db, path: str) -> str | None:
    """Goes by codes alone: a hotel could give itself the name of another's folder."""
    folders = [folder.strip().upper() for folder in path.split("/")[:-1]]
    named = await db.values(sa.select(profiles.c.property).where(profiles.c.property.in_(folders)))
    return named[0] if len(named) == 1 else None


def _of_hotel(hotel: str) -> sa.ColumnElement[bool]:
    """An upload may have failed for its `as_of` or a missing profile, with a file that is good."""
    for_its_options = jobs.c.error["code"].as_string().in_(_FAULTS_OF_OPTIONS)
    failed_upload = sa.and_(jobs.c.trigger == "upload", for_its_options)
    return sa.and_(jobs.c.property == hotel, failed_upload.is_not(True))


async def _was_taken(db: Db, source_id: UUID, alike: sa.ColumnElement[bool]) -> bool:
    return bool(await db.value(sa.select(sa.exists().where(jobs.c.source_id == source_id, alike))))


async def _start(work: Work, request: JobRequest) -> UUID:
    job_id, new = await open_job(work, request)
    if new:
        work.start(ProcessJob(job_id=job_id))
    return job_id
