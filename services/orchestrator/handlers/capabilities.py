"""Registers, reviews, removes and lists capabilities."""

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.download_gateway import NameTaken
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    ListCapabilities,
    RegisterCapability,
    RemoveCapability,
    ReviewCapability,
)
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_contracts.refusals import NotFound, TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import GetLob, ListLobs
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Done, Page, Paging
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from counterfoil_skills.tools import LEVELS
from orchestrator.mcp_client import tools as mcp_tools
from orchestrator.mcp_client.connections import McpToolDefinition
from orchestrator.registry.offers import Offers, RegistryEntry
from orchestrator.registry.roles import require_known
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities, standing_tasks

feature = Feature()

_DESCRIBED = 250


@feature.handles(RegisterCapability)
async def register(command: RegisterCapability, work: Work[Orchestrator]) -> Page[Capability]:
    name, server = command.name, command.mcp_server
    kind = "mcp_server" if server else "rule"
    before = (await Offers.load(work.reads, work.state, work.actor)).entries.get(name)
    built_in = name in work.state.tools or name in work.state.skills
    if built_in or mcp_tools.SEPARATOR in name or (before and before.kind != kind):
        raise NameTaken(Text("The name {name} is in use or reserved. Choose another.", name=name))
    await require_known(work, "role", command.role)
    found = await work.state.mcp.discover(name, server) if server and command.active else None

    row = command.model_dump(include={"description", "role", "active"})
    row |= {"kind": kind, "definition": server or command.rule}
    upsert = insert(capabilities).values(name=name, **row)
    await work.db.execute(upsert.on_conflict_do_update(capabilities.primary_key, set_=row))
    if found is not None:
        await _store_tools(work, name, found)
    listed = (await Offers.load(work.db, work.state, work.actor)).catalogue()
    return Page(items=tuple(_brief(c) for c in listed if name in (c.name, c.part_of)))


async def _store_tools(work: Work, server: str, found: list[McpToolDefinition]) -> None:
    """A tool that has changed needs a new review. It keeps its role, and stays disabled."""
    held = await work.db.all(RegistryEntry, capabilities.select().filter_by(server=server))
    offered = {mcp_tools.name_of(server, tool.name): tool for tool in found}
    same = [e.name for e in held if McpToolDefinition(**e.definition) == offered.get(e.name)]
    gone = capabilities.c.name.not_in(list(offered))
    await work.db.execute(capabilities.delete().filter_by(server=server).where(gone))
    for name in offered.keys() - same:
        row = {"kind": "mcp_tool", "level": "approval_required", "reviewed": False}
        row |= {"description": offered[name].description, "definition": offered[name]}
        upsert = insert(capabilities).values(name=name, server=server, **row)
        await work.db.execute(upsert.on_conflict_do_update(capabilities.primary_key, set_=row))


@feature.handles(ReviewCapability)
async def review(command: ReviewCapability, work: Work[Orchestrator]) -> Capability:
    known = {c.name: c for c in await _everything(work, remote=":" in command.name)}
    if (capability := known.get(command.name)) is None or capability.kind == "task":
        raise NotFound(Text("There is no capability {name} to review.", name=command.name))
    if command.role != capability.role:
        await require_known(work, "role", command.role)
    changes = command.model_dump(include={"active", "reviewed", "level", "role"}, exclude_none=True)
    if command.level:
        _check_level(work.state, capability, command.level)
        changes.setdefault("reviewed", True)
    if command.role == "":
        changes["role"] = None
    first = {"name": capability.name, "kind": capability.kind}
    upsert = insert(capabilities).values(first | changes)
    await work.db.execute(
        upsert.on_conflict_do_update(capabilities.primary_key, set_=first | changes)
    )
    return capability.model_copy(update=changes)


def _check_level(state: Orchestrator, capability: Capability, level: Level) -> None:
    if capability.level is None:
        raise invalid_field(
            "level", Text("{name} has no level of its own. Its tools have", name=capability.name)
        )
    least = state.tools[capability.name].level if capability.kind == "tool" else "read"
    if capability.kind == "remote_agent":
        least = "draft_write"
    if LEVELS.index(level) < LEVELS.index(least):
        raise invalid_field(
            "level",
            Text("that of {name} can't be below {least}", name=capability.name, least=least),
        )


@feature.handles(RemoveCapability)
async def remove(command: RemoveCapability, work: Work) -> Done:
    registered = capabilities.delete().where(capabilities.c.kind.in_(("mcp_server", "rule")))
    if not (await work.db.execute(registered.filter_by(name=command.name))).rowcount:
        raise NotFound(
            Text(
                "No server or rule is registered as {name}. Others can be disabled.",
                name=command.name,
            )
        )
    return Done()


@feature.handles(ListCapabilities)
async def list_capabilities(query: ListCapabilities, work: Work[Orchestrator]) -> Page[Capability]:
    everything = await _everything(work, remote=query.kind in (None, "remote_agent"))
    after = query.paging.cursor or ""
    wanted = [c for c in everything if query.kind in (None, c.kind) and c.name > after]
    shown = sorted(wanted, key=lambda c: c.name)[: query.paging.limit]
    more = len(wanted) > len(shown)
    return Page(items=tuple(map(_brief, shown)), next=shown[-1].name if more else None)


async def _everything(work: Work[Orchestrator], *, remote: bool) -> list[Capability]:
    known = {c.name: c for c in await _remote_agents(work)} if remote else {}
    for listed in (await Offers.load(work.reads, work.state, work.actor)).catalogue():
        if card := known.get(listed.name):
            told = {"description": card.description, "level": listed.level or card.level}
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
                        level="draft_write",
                    )
                    for card in cards
                    if card.url
                )
            if (cursor := page.next) is None:
                break
    return found


def _brief(capability: Capability) -> Capability:
    return capability.model_copy(update={"description": capability.description[:_DESCRIBED]})
