"""A LOB's versions in the ledger."""

from uuid import UUID

import sqlalchemy as sa
from pydantic import AwareDatetime
from sqlalchemy.dialects.postgresql import distinct_on

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.supervisor_router.lobs import LobVersion
from counterfoil_contracts.supervisor_router.sops import SopWarning
from counterfoil_runtime.ledger import Db
from supervisor_router.definition import Definition
from supervisor_router.tables import versions

CHANGES = "lobs"
"""The change signal that tells every replica of a new version."""

SUMMARY = [versions.c[name] for name in LobVersion.model_fields]
_NEWEST_FIRST = versions.c.version_no.desc()
LIVE = (
    sa.select(versions.c.id, *SUMMARY)
    .ext(distinct_on(versions.c.lob))
    .order_by(versions.c.lob, _NEWEST_FIRST)
)
_LIVE_ID = (
    sa.select(versions.c.id)
    .where(versions.c.lob == sa.bindparam("lob"))
    .order_by(_NEWEST_FIRST)
    .limit(1)
)


class StoredLobVersion(LobVersion):
    id: UUID
    definition: Definition
    sop_updated_at: AwareDatetime
    warnings: tuple[SopWarning, ...]


async def find(db: Db, lob: str, version_no: int | None = None) -> StoredLobVersion | None:
    wanted = versions.select().filter_by(lob=lob).order_by(_NEWEST_FIRST).limit(1)
    return await db.first(
        StoredLobVersion, wanted.filter_by(version_no=version_no) if version_no else wanted
    )


async def get(db: Db, lob: str, version_no: int | None = None) -> StoredLobVersion:
    if found := await find(db, lob, version_no):
        return found
    if not version_no:
        raise _no_such_lob(lob)
    raise NotFound(Text("{lob} has no version {version_no}.", lob=lob, version_no=version_no))


async def by_id(db: Db, id: UUID) -> StoredLobVersion:
    return await db.one(StoredLobVersion, versions.select().filter_by(id=id))


async def live_id(db: Db, lob: str) -> UUID:
    id: UUID | None = await db.value(_LIVE_ID, {"lob": lob})
    if id is None:
        raise _no_such_lob(lob)
    return id


async def configured(db: Db) -> list[str]:
    """The LOBs that the configuration file named when it was last read."""
    # Filtered here, because PostgreSQL can't query JSON that holds a NUL, as a card may.
    live = await db.execute(LIVE.with_only_columns(versions.c.lob, versions.c.definition))
    return [lob for lob, definition in live if definition["config_hash"]]


def _no_such_lob(lob: str) -> NotFound:
    return NotFound(
        Text("There is no LOB {lob}. Put its agents first, or name it in router.yaml.", lob=lob)
    )
