"""Registers the installed skills with the router, as the agents of the LOB OFFICE."""

import asyncio
from collections.abc import Iterable
from itertools import count

from counterfoil_contracts.refusals import TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import ShipLob
from counterfoil_runtime.runtime import Runtime
from counterfoil_skills import Skill
from counterfoil_text.data_files import data_file

OFFICE = "OFFICE"


def definition(skills: Iterable[Skill]) -> ShipLob:
    listed = list(skills)
    scenes = "\n".join(skill.sop for skill in listed)
    sop = data_file("orchestrator.registry", "office_sop.md") + scenes
    return ShipLob(lob=OFFICE, agents=tuple(skill.card() for skill in listed), sop=sop)


async def register(runtime: Runtime, office: ShipLob) -> None:
    """Runs at every start, and retries until the router is up."""
    for failures in count():
        try:
            await runtime.ask(office)
        except (Unavailable, TimedOut):
            await asyncio.sleep(min(0.2 * (failures + 1), 5))
        else:
            return
