"""Lists capabilities, and shows one in full."""

from contextlib import suppress

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    CapabilityDetails,
    GetCapability,
    Kind,
    ListCapabilities,
)
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_contracts.refusals import NotFound, TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import GetLob, ListLobs
from counterfoil_contracts.values import Page, Paging
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.registry.contents import Registry
from orchestrator.registry.offers import Offers
from orchestrator.state import Orchestrator
from orchestrator.tables import standing_tasks

feature = Feature()

_DESCRIBED = 250


@feature.handles(GetCapability)
async def get_capability(query: GetCapability, work: Work[Orchestrator]) -> CapabilityDetails:
    return await details(work, await Offers.load(work.reads, work.state, work.actor), query.name)


async def details(work: Work[Orchestrator], registry: Registry, name: str) -> CapabilityDetails:
    everything = await _everything(work, registry, remote=":" in name)
    if (
        found := next((each for each in everything if each.name == name), None)
    ) is None or found.failed:
        raise NotFound(Text("There is no capability {name}.", name=name))
    tools = [brief(each) for each in everything if each.part_of == name]
    more: dict[str, object] = {"tools": tools}
    if skill := registry.skills.get(name):
        more["model_tools"] = skill.model_tools
    if entry := registry.entries.get(name):
        more["examples"] = entry.examples
        if entry.kind == "mcp_server":
            more["mcp_server"] = entry.definition
        if entry.kind == "remote_agent":
            more["agent_secrets"] = entry.definition or None
    return CapabilityDetails.model_validate(dict(found) | more)


@feature.handles(ListCapabilities)
async def list_capabilities(query: ListCapabilities, work: Work[Orchestrator]) -> Page[Capability]:
    registry = await Offers.load(work.reads, work.state, work.actor)
    everything = await _everything(work, registry, remote=query.kind in (None, "remote_agent"))
    after = query.paging.cursor or ""
    wanted = [c for c in everything if _is_of_kind(c, query.kind) and c.name > after]
    shown = sorted(wanted, key=lambda c: c.name)[: query.paging.limit]
    more = len(wanted) > len(shown)
    return Page(items=tuple(map(brief, shown)), next=shown[-1].name if more else None)


def _is_of_kind(capability: Capability, kind: Kind | None) -> bool:
    return kind in (None, capability.kind) or (kind == "skill" and capability.form == "server")


async def _everything(
    work: Work[Orchestrator], registry: Registry, *, remote: bool
) -> list[Capability]:
    known = {c.name: c for c in await _remote_agents(work)} if remote else {}
    for listed in registry.catalogue():
        if card := known.get(listed.name):
            told = {"description": card.description, "url": card.url}
            told["level"] = listed.level or card.level
            listed = listed.model_copy(update=told)
        known[listed.name] = listed
    tasks = (
        Capability(name=f"task:{t.id}", kind="task", description=t.name, active=t.active)
        for t in await work.reads.all(StandingTask, sa.select(standing_tasks))
    )
    return [*known.values(), *tasks]


async def _remote_agents(work: Work) -> list[Capability]:
    """The router holds their cards. The registry holds only what `admin` has changed."""
    found: list[Capability] = []
    actor, cursor = work.actor.model_copy(update={"kind": "relayed"}), None
    with suppress(Unavailable, TimedOut):
        while page := await work.ask(ListLobs(paging=Paging(cursor=cursor)), actor=actor):
            for lob in page.items:
                cards = (await work.ask(GetLob(lob=lob.lob), actor=actor)).agents
                found += (
                    Capability(
                        name=f"{lob.lob}:{card.name}",
                        kind="remote_agent",
                        description=card.description,
                        url=card.url,
                        level="draft_write",
                    )
                    for card in cards
                    if card.url
                )
            if (cursor := page.next) is None:
                break
    return found


def brief(capability: Capability) -> Capability:
    return capability.model_copy(update={"description": capability.description[:_DESCRIBED]})
