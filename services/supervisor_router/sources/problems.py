"""Sources that are bad or out of reach. They are in the ledger, for every replica to tell of."""

import logging

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.supervisor_router.lobs import SourceProblem
from counterfoil_runtime.ledger import Db
from supervisor_router.sources.reader import shown
from supervisor_router.tables import source_problems as problems
from supervisor_router.versions import Version

log = logging.getLogger(__name__)

CONFIGURATION = ""
"""Stands for the LOB where the source is the configuration file."""


async def report(db: Db, lob: str, url: str, problem: Refusal | None) -> None:
    key = {"lob": lob, "source": shown(url)}
    if problem is None:
        await db.execute(problems.delete().filter_by(**key))
        return
    log.warning("%s is not taken, and what it last gave stays in force: %s", shown(url), problem)
    what = {"line": problem.members.get("line"), "detail": problem.detail[:1000]}
    row = insert(problems).values(key | what | {"since": sa.func.now()})
    await db.execute(row.on_conflict_do_update(index_elements=list(key), set_=what))


async def of(db: Db, version: Version) -> list[SourceProblem]:
    definition = version.definition
    urls = [card.url for card in definition.agents]
    urls.append(definition.sop_source.url if definition.sop_source else None)
    own = (problems.c.lob == version.lob) & problems.c.source.in_([shown(u) for u in urls if u])
    if definition.config_hash:
        own |= problems.c.lob == CONFIGURATION
    return await db.all(SourceProblem, problems.select().where(own).limit(20))
