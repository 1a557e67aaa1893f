"""Registering, reviewing and listing capabilities."""

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.download_gateway import NameTaken
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    ListCapabilities,
    RegisterCapability,
    RemoveCapability,
    ReviewCapability,
)
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_contracts.refusals import InvalidRequest, NotFound, TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import GetLob, ListLobs
from counterfoil_contracts.values import Done, Page, Paging
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.registry import mcp_tools
from orchestrator.registry.mcp_tools import McpToolDefinition
from orchestrator.registry.offers import Entry, Offers
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities, standing_tasks
from orchestrator.tool import LEVELS

feature = Feature()

_DESCRIBED = 250


def require_keeper(actor: Actor) -> None:
    actor.require("admin")
    actor.refuse_agent("change capabilities or tasks")


@feature.handles(RegisterCapability)
async def register(command: RegisterCapability, work: Work[Orchestrator]) -> Page[Capability]:
    require_keeper(work.actor)
    name, server = command.name, command.mcp_server
    kind = "mcp_server" if server else "rule"
    before = (await Offers.load(work.reads, work.state, work.actor)).entries.get(name)
    built_in = name in work.state.tools or name in work.state.skills
    if built_in or mcp_tools.SEPARATOR in name or (before and before.kind != kind):
        raise NameTaken(f"The name {name} is in use or reserved. Choose another.")
    found = await work.state.mcp.discover(name, server) if server and command.active else None

    row = command.model_dump(include={"description", "role", "active"})
    row |= {"kind": kind, "definition": server or command.rule}
    upsert = insert(capabilities).values(name=name, **row)
    await work.db.execute(upsert.on_conflict_do_update(capabilities.primary_key, set_=row))
    if found is not None:
        await _keep_tools(work, name, found)
    listed = (await Offers.load(work.db, work.state, work.actor)).catalogue()
    return Page(items=tuple(_brief(c) for c in listed if name in (c.name, c.part_of)))


async def _keep_tools(work: Work, server: str, found: list[McpToolDefinition]) -> None:
    """A review holds for a tool as it was then. Its role, and being disabled, outlast a change."""
    held = await work.db.all(Entry, capabilities.select().filter_by(server=server))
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
    require_keeper(work.actor)
    known = {c.name: c for c in await _everything(work, remote=":" in command.name)}
    if (capability := known.get(command.name)) is None or capability.kind == "task":
        raise NotFound(f"There is no capability {command.name} to review.")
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
        raise InvalidRequest(f"level: {capability.name} has none of its own. Its tools have.")
    least = state.tools[capability.name].level if capability.kind == "tool" else "read"
    if capability.kind == "remote_agent":
        least = "draft_write"
    if LEVELS.index(level) < LEVELS.index(least):
        raise InvalidRequest(f"level: that of {capability.name} can't be below {least}.")


@feature.handles(RemoveCapability)
async def remove(command: RemoveCapability, work: Work) -> Done:
    require_keeper(work.actor)
    registered = capabilities.delete().where(capabilities.c.kind.in_(("mcp_server", "rule")))
    if not (await work.db.execute(registered.filter_by(name=command.name))).rowcount:
        raise NotFound(
            f"No server or rule is registered as {command.name}. Others can be disabled."
        )
    return Done()


@feature.handles(ListCapabilities)
async def list_capabilities(query: ListCapabilities, work: Work[Orchestrator]) -> Page[Capability]:
    work.actor.require("admin")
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
    """Their cards are the router's. Ours is only what `admin` has said of them."""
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
