"""A run's workspace, kept as one tar in our bucket so that any replica can go on with it."""

import io
import tarfile
from pathlib import PurePosixPath

from counterfoil_contracts.artifact_store import MAX_FILE_BYTES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Refusal, TooLarge
from counterfoil_contracts.values import Blob
from counterfoil_runtime.work import Context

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
    """The sizes of its regular files. A file whose name is not UTF-8 is left out."""
    with _opened(workspace) as tar:
        return {m.name: m.size for m in tar if m.isfile() and m.name.isprintable()}


def read(workspace: bytes, path: str) -> bytes:
    """No part of the path may be a link, and its end must be a regular file."""
    wanted = ROOT / path
    if ".." in wanted.parts or not wanted.is_relative_to(ROOT):
        raise NotAWorkspaceFile(
            Text(
                "{path} is outside the workspace. Give a path inside {root}.",
                path=path,
                root=str(ROOT),
            )
        )
    with _opened(workspace) as tar:
        members = {ROOT / member.name: member for member in tar}
        along = (members[part] for part in (wanted, *wanted.parents) if part in members)
        if any(member.issym() or member.islnk() for member in along):
            raise NotAWorkspaceFile(
                Text("{path} leads through a link. Export the file itself.", path=path)
            )
        member = members.get(wanted)
        if member is None or not member.isfile():
            raise NotAWorkspaceFile(
                Text("The workspace has no file {path}. Write it with run_python.", path=path)
            )
        check_size(member.size)
        content = tar.extractfile(member)
        assert content
        return content.read()


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(Text("A file may have at most {limit:number} bytes.", limit=MAX_FILE_BYTES))
