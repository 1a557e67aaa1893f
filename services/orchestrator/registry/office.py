"""Our own skills are the cards of a LOB like any other."""

import asyncio
from collections.abc import Iterable
from itertools import count

from counterfoil_contracts.refusals import TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import ShipLob
from counterfoil_runtime.runtime import Runtime
from counterfoil_text.data_files import data_file
from orchestrator.skill import Skill

OFFICE = "OFFICE"


def shipped(skills: Iterable[Skill]) -> ShipLob:
    listed = list(skills)
    scenes = "\n".join(skill.sop for skill in listed)
    sop = data_file("orchestrator.registry", "office_sop.md") + scenes
    return ShipLob(lob=OFFICE, agents=tuple(skill.card for skill in listed), sop=sop)


async def ship(runtime: Runtime, office: ShipLob) -> None:
    """At every start, for as long as it takes the router to come up."""
    for failures in count():
        try:
            await runtime.ask(office)
        except (Unavailable, TimedOut):
            await asyncio.sleep(min(0.2 * (failures + 1), 5))
        else:
            return
