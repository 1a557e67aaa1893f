"""Records invalid and unreachable sources in the ledger, so that any replica can show them."""

import logging

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.supervisor_router.lobs import SourceProblem
from counterfoil_runtime.ledger import Db
from supervisor_router.sources.reader import redacted
from supervisor_router.tables import source_problems as problems
from supervisor_router.versions import StoredLobVersion

log = logging.getLogger(__name__)

CONFIGURATION = ""
"""The `lob` of a problem with the configuration file, which belongs to no one LOB."""


async def report(db: Db, lob: str, url: str, problem: Refusal | None) -> None:
    """Records the source's problem, or clears it if there is none."""
    key = {"lob": lob, "source": redacted(url)}
    if problem is None:
        await db.execute(problems.delete().filter_by(**key))
        return
    log.warning(
        "%s was not applied; its last good version stays in force: %s", redacted(url), problem
    )
    values = {"line": problem.members.get("line"), "detail": problem.detail.shortened(1000)}
    row = insert(problems).values(key | values | {"since": sa.func.now()})
    await db.execute(row.on_conflict_do_update(index_elements=list(key), set_=values))


async def of(db: Db, version: StoredLobVersion) -> list[SourceProblem]:
    definition = version.definition
    urls = [card.url for card in definition.agents]
    urls.append(definition.sop_source.url if definition.sop_source else None)
    relevant = (problems.c.lob == version.lob) & problems.c.source.in_(
        [redacted(u) for u in urls if u]
    )
    if definition.config_hash:
        relevant |= problems.c.lob == CONFIGURATION
    return await db.all(SourceProblem, problems.select().where(relevant).limit(20))
