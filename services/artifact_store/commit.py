"""Commits a file: its bytes are copied, verified and checked before it gets a revision."""

from uuid import UUID

import sqlalchemy as sa

from artifact_store import grants, origins, reservations
from artifact_store.inspection import copy_and_check
from artifact_store.retention import Expire
from artifact_store.tables import artifacts, revisions
from counterfoil_contracts.artifact_store import (
    MAX_FILE_BYTES,
    AttestToolFinished,
    File,
    Origin,
    OriginUnavailable,
    RevisionCommitted,
    SaveFile,
    SaveUpload,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, InvalidRequest, NotFound, TooLarge
from counterfoil_contracts.values import Done
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(SaveUpload)
async def save_upload(command: SaveUpload, work: Work) -> File:
    actor, now = work.actor, work.now
    account = Origin(
        issuer=work.sender,
        receipt_id=f"account:{actor.id}",
        label=Text("Uploaded by {name}", name=actor.name),
    )
    upload = SaveFile(**dict(command), origins=(account,), written_at=now, tool_finished_at=now)
    return await save_file(upload, work)


@feature.handles(SaveFile)
async def save_file(command: SaveFile, work: Work) -> File:
    if not command.origins:
        raise OriginUnavailable(Text("A file needs the receipts that it was made from."))
    if work.actor.acted_by and (command.artifact_id or command.reservation_id):
        raise Forbidden(
            Text(
                "Only {name} can add to their files and reservations. Save a new file.",
                name=work.actor.name,
            )
        )
    if command.blob.size > MAX_FILE_BYTES:
        raise TooLarge(Text("A file may have at most {limit:number} bytes.", limit=MAX_FILE_BYTES))
    if command.expires_at and command.expires_at <= work.now:
        raise InvalidRequest(Text("expires_at has passed. Give a time in the future, or none."))
    await origins.refuse_withdrawn(work.reads, command.origins)
    blob, media_type = await copy_and_check(work.objects, command)
    accepted_at = work.now

    artifact_id, revision = await _next_revision(work, command.artifact_id)
    row = revisions.insert().values(
        id=(id := new_id()),
        artifact_id=artifact_id,
        revision=revision,
        file_name=command.file_name,
        download_name=command.download_name or command.file_name,
        media_type=media_type,
        origins=tuple(dict.fromkeys(command.origins)),
        shareable=all(origin.shareable for origin in command.origins),
        producer=work.sender,
        acted_by=work.actor.acted_by,
        written_at=command.written_at,
        tool_finished_at=command.tool_finished_at,
        accepted_at=accepted_at,
        committed_at=work.now,
        expires_at=command.expires_at,
        trace_id=trace_id(),
        **dict(blob),
    )
    file = await work.db.one(File, row.returning(revisions))
    await origins.depend(work.db, id, command.origins)
    await grants.grant(work, [id], command.readers)
    if command.reservation_id:
        await reservations.fulfil(work, command.reservation_id, id)
    if command.expires_at:
        work.start(Expire(), at=command.expires_at)
    work.publish(
        RevisionCommitted(
            artifact_id=artifact_id, revision=revision, owner_id=work.actor.id, size=file.size
        )
    )
    return file


async def _next_revision(work: Work, artifact_id: UUID | None) -> tuple[UUID, int]:
    """The artifact's row stays locked until the commit, so its revisions have no gaps."""
    if artifact_id is None:
        artifact_id = new_id()
        first = artifacts.insert().values(id=artifact_id, owner_id=work.actor.id, last_revision=1)
        await work.db.execute(first.values(of_system=work.actor.kind == "service"))
        return artifact_id, 1
    own = artifacts.update().filter_by(id=artifact_id, owner_id=work.actor.id)
    bump = own.values(last_revision=artifacts.c.last_revision + 1)
    if revision := await work.db.value(bump.returning(artifacts.c.last_revision)):
        return artifact_id, revision
    raise NotFound(Text("You have no artifact {artifact_id}.", artifact_id=artifact_id))


@feature.handles(AttestToolFinished)
async def attest_tool_finished(command: AttestToolFinished, work: Work) -> Done:
    saved = revisions.update().filter_by(
        artifact_id=command.artifact_id, revision=command.revision, producer=work.sender
    )
    first = sa.func.coalesce(revisions.c.tool_finished_at, command.at)
    if not await work.db.value(saved.values(tool_finished_at=first).returning(revisions.c.id)):
        raise NotFound(Text("{service} has saved no such revision.", service=work.sender))
    return Done()
