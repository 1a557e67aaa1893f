"""Keeps the router's LOB OFFICE up to date, with a card for each skill."""

import asyncio
import logging
from contextlib import suppress

from counterfoil_contracts.refusals import InvalidRequest, TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES, Card, ShipLob
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.work import Context, Task, Work
from counterfoil_text.data_files import data_file
from orchestrator.registry.contents import Registry, load_entries
from orchestrator.state import Orchestrator

log = logging.getLogger(__name__)
feature = Feature()

OFFICE = "OFFICE"
_FOLDER_SECONDS = 2
_PATIENCE_SECONDS = 10


class ShipOffice(Task):
    pass


def definition(registry: Registry) -> ShipLob:
    """A disabled MCP server has no card. Nor has a skill whose name the router can't tell apart."""
    off = {e.name for e in registry.entries.values() if e.kind == "mcp_server" and not e.active}
    skills = [skill for skill in registry.skills.values() if skill.name not in off]
    cards: dict[str, Card] = {}
    for skill in skills:
        if skill.name.casefold() not in OUTCOMES:
            cards.setdefault(skill.name.casefold(), skill.card())
    scenes = "\n".join(skill.sop for skill in skills if skill.sop)
    sop = data_file("orchestrator.registry", "office_sop.md") + scenes
    return ShipLob(lob=OFFICE, agents=tuple(cards.values()), sop=sop)


async def follow(work: Work[Orchestrator], before: Registry, after: Registry) -> None:
    """Call it before a change to the registry is written.

    The very next message is then routed by the new cards, and cards that are too large refuse the
    change. The task makes up for a router that is down, and for a change that came in between.
    """
    if (office := definition(after)) != definition(before):
        with suppress(Unavailable, TimedOut, TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await work.ask(office)
        work.start(ShipOffice())


@feature.works(ShipOffice, tries=100, at_once=1)
async def ship_office(task: ShipOffice, lease: Lease[Orchestrator]) -> None:
    await _ship(lease, lease.reads)


async def watch_folders(runtime: Runtime[Orchestrator]) -> None:
    """Ships the LOB at every start, and whenever a SKILL.md has changed."""
    due = True

    async def ship_if_due() -> float | None:
        nonlocal due
        due |= await asyncio.to_thread(runtime.state.folders.refresh)
        with suppress(Unavailable, TimedOut):
            if due:
                await _ship(runtime, runtime.ledger)
            due = False
        return 0.2 if due else None

    await Loop(ship_if_due, _FOLDER_SECONDS).run()


async def ship_once(context: Context[Orchestrator]) -> None:
    """Just after a start the router may have no cards yet, or those of the skills before it."""
    if not context.state.office_shipped.is_set():
        await _ship(context, context.reads)


async def _ship(sender: Context[Orchestrator] | Runtime[Orchestrator], ledger: Db) -> None:
    """Reads the registry again afterwards, since another replica may have shipped a newer one."""
    shipped = None
    while (office := definition(Registry(sender.state, await load_entries(ledger)))) != shipped:
        try:
            await sender.ask(shipped := office)
        except InvalidRequest as refusal:
            log.error("the router refuses the cards of %s: %s", OFFICE, refusal.detail)
    sender.state.office_shipped.set()
