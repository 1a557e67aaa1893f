"""Imports from the watched bucket, on a notification or in a periodic scan."""

from contextlib import suppress

from arr_ingest.job_workspace import open_workspace
from arr_ingest.state import IngestState
from arr_ingest.triggers.file_import import Stamp, import_file, unseen
from arr_ingest.triggers.file_stability import is_export
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_BYTES, Trigger
from counterfoil_contracts.arr_ingest.triggers import AcceptedObjects, BucketNotWatched, NoteObjects
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work

feature = Feature()


class ImportObject(Task):
    key: str


@feature.handles(NoteObjects)
async def note_objects(command: NoteObjects, work: Work[IngestState]) -> AcceptedObjects:
    settings = work.state.settings
    if others := {created.bucket for created in command.objects} - {settings.import_bucket}:
        raise BucketNotWatched(
            Text("{bucket} is not the bucket in COUNTERFOIL_IMPORT_BUCKET.", bucket=min(others))
        )
    taken = 0
    for created in command.objects:
        exports = [k for k in created.keys if k.startswith(settings.import_prefix) and is_export(k)]
        for key in exports:
            work.start(ImportObject(key=key), party=scan_bucket.__name__)
        taken += bool(exports)
    return AcceptedObjects(taken=taken)


# One at a time, so that jobs are accepted in the order in which the files came.
@feature.works(ImportObject, at_once=1)
async def import_object(task: ImportObject, lease: Lease[IngestState]) -> None:
    await _import(lease, task.key, "s3_event")


def _interval(state: IngestState) -> float | None:
    return state.settings.import_scan_seconds if state.import_bucket else None


@feature.repeats(every=_interval)
async def scan_bucket(lease: Lease[IngestState]) -> None:
    if (bucket := lease.state.import_bucket) is None:
        return
    new = []
    async for page in bucket.listing(lease.state.settings.import_prefix):
        exports = {(f"{bucket.name}/{o.key}", o.etag): o for o in page if is_export(o.key)}
        new += [(exports[stamp], stamp) for stamp in await unseen(lease, exports)]
    for listed, stamp in sorted(new, key=lambda found: (found[0].modified_at, found[0].key)):
        await _import(lease, listed.key, "s3_scan", stamp)


async def _import(
    lease: Lease[IngestState], key: str, trigger: Trigger, stamp: Stamp | None = None
) -> None:
    if bucket := lease.state.import_bucket:
        with open_workspace(lease) as workspace, suppress(BytesDamaged):  # it was deleted since
            with workspace.source.open("w+b") as copy:
                await bucket.fetch(key, copy, limit=MAX_EXPORT_BYTES)
            await import_file(lease, workspace, key, trigger, stamp)
