"""Registers, reviews and removes capabilities."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.download_gateway import NameTaken
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    CapabilityDetails,
    RegisterCapability,
    RemoveCapability,
    ReviewCapability,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.handlers.capability_queries import brief, details
from orchestrator.mcp_client import tools as mcp_tools
from orchestrator.mcp_client.connections import McpToolDefinition
from orchestrator.registry import office
from orchestrator.registry.contents import Registry, RegistryEntry
from orchestrator.registry.offers import Offers
from orchestrator.registry.review import changes_of
from orchestrator.registry.roles import require_known
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities

feature = Feature()

Changes = Mapping[str, Mapping[str, Any] | None]
"""By name, the columns to set, or None for an entry to delete."""


@feature.handles(RegisterCapability)
async def register(command: RegisterCapability, work: Work[Orchestrator]) -> Page[Capability]:
    name, server = command.name, command.mcp_server
    kind = "mcp_server" if server else "rule"
    registry = await Offers.load(work.reads, work.state, work.actor)
    if _is_taken(name, kind, registry):
        raise NameTaken(Text("The name {name} is in use or reserved. Choose another.", name=name))
    await require_known(work, "role", command.role)

    row = command.model_dump(include={"description", "active"})
    row |= {"kind": kind, "definition": command.model_dump(mode="json")[kind]}
    if command.role is not None:
        row["role"] = command.role or None
    if server and not command.description:
        del row["description"]  # a server is added again to list its tools anew
    if server and command.examples is not None:
        row["examples"] = command.examples
    changes: Changes = {name: row}
    if server and command.active:
        found = await work.state.mcp.discover(name, server)
        changes = {name: row, **_tool_changes(registry, name, found)}
    after = _changed(work.state, registry, changes)
    await _store(work, registry, after, changes)
    return Page(items=tuple(brief(c) for c in after.catalogue() if name in (c.name, c.part_of)))


def _is_taken(name: str, kind: str, registry: Registry) -> bool:
    if before := registry.entries.get(name):
        return before.kind != kind
    agents = {*OUTCOMES, *map(str.casefold, registry.skills)} if kind == "mcp_server" else ()
    known = name in registry.skills or name in registry.tool_names()
    return known or name.casefold() in agents or mcp_tools.SEPARATOR in name


def _tool_changes(registry: Registry, server: str, found: list[McpToolDefinition]) -> Changes:
    """A tool that has changed needs a new review. It keeps all else that `admin` has set."""
    held = {e.name: e.definition for e in registry.entries.values() if e.server == server}
    offered = {mcp_tools.name_of(server, tool.name): tool.model_dump() for tool in found}
    new = {"kind": "mcp_tool", "server": server, "level": "approval_required", "reviewed": False}
    return dict.fromkeys(held.keys() - offered.keys()) | {
        name: new | {"description": tool["description"], "definition": tool}
        for name, tool in offered.items()
        if tool != held.get(name)
    }


@feature.handles(ReviewCapability)
async def review(command: ReviewCapability, work: Work[Orchestrator]) -> CapabilityDetails:
    registry = await Offers.load(work.reads, work.state, work.actor)
    capability = await details(work, registry, command.name)
    if capability.kind == "task" or capability.failed:
        raise NotFound(Text("There is no capability {name} to review.", name=command.name))
    for field in ("role", "approver"):
        if (role := getattr(command, field)) != getattr(capability, field):
            await require_known(work, field, role)
    work.state.settings.secrets_for(command.secrets or {})
    changes = {command.name: {"kind": capability.kind} | changes_of(command, capability, registry)}
    after = _changed(work.state, registry, changes)
    reviewed = await details(work, after, command.name)
    await _store(work, registry, after, changes)
    return reviewed


@feature.handles(RemoveCapability)
async def remove(command: RemoveCapability, work: Work[Orchestrator]) -> Done:
    registry = await Offers.load(work.reads, work.state, work.actor)
    entry = registry.entries.get(command.name)
    if entry is None or not (entry.kind in ("mcp_server", "rule") or registry.is_left_over(entry)):
        raise NotFound(
            Text(
                "No server or rule is registered as {name}. Others can be disabled.",
                name=command.name,
            )
        )
    gone = dict.fromkeys(
        e.name for e in registry.entries.values() if entry.name in (e.name, e.server)
    )
    await _store(work, registry, _changed(work.state, registry, gone), gone)
    return Done()


def _changed(state: Orchestrator, registry: Registry, changes: Changes) -> Registry:
    entries = dict(registry.entries)
    for name, row in changes.items():
        before = dict(entries.pop(name, {}))
        if row is not None:
            entries[name] = RegistryEntry.model_validate({**before, **row, "name": name})
    return Registry(state, entries.values())


async def _store(
    work: Work[Orchestrator], before: Registry, after: Registry, changes: Changes
) -> None:
    await office.follow(work, before, after)
    for name, row in changes.items():
        if row is None:
            await work.db.execute(capabilities.delete().filter_by(name=name))
        else:
            upsert = insert(capabilities).values(name=name, **row)
            await work.db.execute(upsert.on_conflict_do_update(capabilities.primary_key, set_=row))
