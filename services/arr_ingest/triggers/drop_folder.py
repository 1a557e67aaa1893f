"""Imports from the folder that OPERA's scheduler delivers to, without changing it."""

import asyncio
import logging
import os
import time
from pathlib import Path

from arr_ingest.job_workspace import open_workspace
from arr_ingest.state import IngestState
from arr_ingest.triggers.file_import import import_file, unseen
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_BYTES
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.objects import CHUNK_BYTES

log = logging.getLogger(__name__)
feature = Feature()


def _interval(state: IngestState) -> float | None:
    return state.drop_folder.seconds / 2 if state.drop_folder else None


@feature.repeats(every=_interval)
async def look_in_drop_folder(lease: Lease[IngestState]) -> None:
    if (watched := lease.state.drop_folder) is None:
        return
    for seen in await asyncio.to_thread(watched.stable_files, time.monotonic()):
        # A name from a Windows share may be in any code page, so some of it may be lost.
        name = os.fsencode(seen.path.relative_to(watched.folder)).decode(errors="replace")
        stamp = (f"drop folder/{name}", f"{seen.size}-{seen.modified_ns}")
        if await unseen(lease, [stamp]):
            with open_workspace(lease) as workspace:
                try:
                    await asyncio.to_thread(_copy, seen.path, workspace.source)
                except OSError as error:
                    log.warning("can't read %s in the drop folder: %s", name, error.strerror)
                    continue
                await import_file(lease, workspace, name, "drop_folder", stamp)
        watched.mark_handled(seen)


def _copy(path: Path, target: Path) -> None:
    """Stops just past the limit, which is enough for the job to fail and say why."""
    with (
        os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as source,
        target.open("wb") as copy,
    ):
        while copy.tell() <= MAX_EXPORT_BYTES and (chunk := source.read(CHUNK_BYTES)):
            copy.write(chunk)
