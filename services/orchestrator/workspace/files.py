"""A run's workspace, kept as one tar in our bucket so that any replica can go on with it."""

import io
import tarfile
from datetime import timedelta
from pathlib import PurePosixPath

from counterfoil_contracts.artifact_store import MAX_FILE_BYTES
from counterfoil_contracts.refusals import Refusal, TooLarge
from counterfoil_contracts.values import Blob
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import delete_unreferenced
from counterfoil_runtime.work import Context
from orchestrator.state import Orchestrator
from orchestrator.tables import runs

feature = Feature()

ROOT = PurePosixPath("/workspace")


class NotAWorkspaceFile(Refusal):
    status, code = 422, "not_a_workspace_file"


async def fetch(context: Context, blob: Blob | None) -> bytes:
    sink = io.BytesIO()
    if blob:
        await context.objects.own.get(blob, sink)
    return sink.getvalue()


def _opened(workspace: bytes) -> tarfile.TarFile:
    return tarfile.open(fileobj=io.BytesIO(workspace or bytes(tarfile.RECORDSIZE)), mode="r:")


def sizes(workspace: bytes) -> dict[str, int]:
    """Of its regular files. A name that is no UTF-8 is left out."""
    with _opened(workspace) as tar:
        return {m.name: m.size for m in tar if m.isfile() and m.name.isprintable()}


def read(workspace: bytes, path: str) -> bytes:
    """No part of the path may be a link, and its end must be a regular file."""
    wanted = ROOT / path
    if ".." in wanted.parts or not wanted.is_relative_to(ROOT):
        raise NotAWorkspaceFile(f"{path} is outside the workspace. Give a path inside {ROOT}.")
    with _opened(workspace) as tar:
        members = {ROOT / member.name: member for member in tar}
        along = (members[part] for part in (wanted, *wanted.parents) if part in members)
        if any(member.issym() or member.islnk() for member in along):
            raise NotAWorkspaceFile(f"{path} leads through a link. Export the file itself.")
        member = members.get(wanted)
        if member is None or not member.isfile():
            raise NotAWorkspaceFile(f"The workspace has no file {path}. Write it with run_python.")
        if member.size > MAX_FILE_BYTES:
            raise TooLarge(f"A file may have at most {MAX_FILE_BYTES:,} bytes.")
        content = tar.extractfile(member)
        assert content
        return content.read()


@feature.repeats(every=3600)
async def delete_old_workspaces(lease: Lease[Orchestrator]) -> None:
    idle = timedelta(seconds=lease.state.settings.agent_run_idle_seconds)
    old = runs.update().where(runs.c.workspace.is_not(None), runs.c.closed_at < lease.now - idle)
    async with lease.step() as work:
        await work.db.execute(old.values(workspace=None))
    await delete_unreferenced(lease, runs.c.workspace["key"].as_string())
