"""The capabilities that an account may use at one moment, and the level of each tool."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from counterfoil_contracts.access import role_lacked
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import CapabilityOff
from counterfoil_contracts.orchestrator.capabilities import Capability, Kind, McpServer
from counterfoil_contracts.orchestrator.runs import Filtered, Json, Level
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_runtime.ledger import Db
from counterfoil_skills import Skill, Tool
from counterfoil_skills.tools import LEVELS
from orchestrator.mcp_client.connections import McpToolDefinition
from orchestrator.mcp_client.tools import mcp_tool
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities

_EVERYTHING = capabilities.select().order_by(capabilities.c.name)


class RegistryEntry(Model):
    name: str
    kind: Kind
    server: str | None = None
    description: str = ""
    level: Level | None = None
    role: str | None = None
    active: bool = True
    reviewed: bool = True
    definition: Json = {}


class Offers:
    def __init__(self, state: Orchestrator, actor: Actor, entries: Sequence[RegistryEntry]) -> None:
        self._state = state
        self._actor = actor
        self.entries = {entry.name: entry for entry in entries}

    @classmethod
    async def load(cls, db: Db, state: Orchestrator, actor: Actor) -> Self:
        return cls(state, actor, await db.all(RegistryEntry, _EVERYTHING))

    @property
    def skills(self) -> Mapping[str, Skill]:
        """By name, the agents of the LOB OFFICE, whether or not the account may use them."""
        return self._state.skills

    def tool_names(self) -> list[str]:
        outside = (entry.name for entry in self.entries.values() if entry.kind == "mcp_tool")
        return [*self._state.tools, *outside]

    def tools(self) -> list[Tool[Any, Any]]:
        return [self.tool(name) for name in self.tool_names() if not self.why_not(name)]

    def filtered(self) -> list[Filtered]:
        reasons = ((name, self.why_not(name)) for name in self.tool_names())
        return [Filtered(name=name, reason=reason) for name, reason in reasons if reason]

    def why_not(self, name: str) -> Text | None:
        role = self._role_lacked(name, self._state.tools.get(name))
        return self._why_off(name) or (Text("needs the role {role}", role=role) if role else None)

    def tool(self, name: str) -> Tool[Any, Any]:
        """The tool at the registry's level. Raises a refusal if the account may not call it."""
        if built_in := self._state.tools.get(name):
            return self.allow(built_in)
        entry = self.entries.get(name)
        if entry is None or entry.server is None:
            raise NotFound(
                Text("There is no tool {name}. GET /api/v1/tools lists yours.", name=name[:200])
            )
        server = McpServer.model_validate(self.entries[entry.server].definition)
        definition = McpToolDefinition.model_validate(entry.definition)
        level = entry.level if entry.reviewed and entry.level else "approval_required"
        return self.allow(mcp_tool(self._state.mcp, entry.server, server, definition, level))

    def allow(self, tool: Tool[Any, Any]) -> Tool[Any, Any]:
        self.require(tool.name, tool)
        entry = self.entries.get(tool.name)
        if entry is None or entry.level is None or tool.kind == "mcp":
            return tool
        return replace(tool, level=max(tool.level, entry.level, key=LEVELS.index))

    def require(self, name: str, tool: Tool[Any, Any] | None = None) -> None:
        if role := self._role_lacked(name, tool):
            raise Forbidden(
                Text("It needs the role {role}. Ask an administrator for it.", role=role)
            )
        if reason := self._why_off(name):
            raise CapabilityOff(
                Text(
                    "It needs {name}, which is not available ({reason}). Ask an administrator.",
                    name=name,
                    reason=reason,
                )
            )

    def catalogue(self) -> Iterator[Capability]:
        """Every capability, whether or not the account may use it."""
        for skill in self._state.skills.values():
            known = Capability(name=skill.name, kind="skill", description=skill.description)
            yield self._as_changed(known)
        for tool in self._state.tools.values():
            owner = self._state.skill_with(tool.name)
            known = Capability(
                name=tool.name,
                kind="tool",
                part_of=owner.name if owner else None,
                description=tool.description,
                level=tool.level,
                role=tool.role,
                unavailable=self._state.unavailable.get(tool.name),
            )
            yield self._as_changed(known)
        for entry in self.entries.values():
            if entry.kind not in ("skill", "tool"):
                yield Capability(**dict(entry), part_of=entry.server)

    def _as_changed(self, known: Capability) -> Capability:
        if (entry := self.entries.get(known.name)) is None:
            return known
        changed = entry.model_dump(
            include={"active", "reviewed", "level", "role"}, exclude_none=True
        )
        return known.model_copy(update=changed)

    def _entries_over(self, name: str) -> list[RegistryEntry]:
        """A capability's own entry, and that of its server or its skill."""
        own, skill = self.entries.get(name), self._state.skill_with(name)
        whole = skill.name if skill else own.server if own else None
        return [entry for entry in (self.entries.get(whole or ""), own) if entry]

    def _why_off(self, name: str) -> Text | None:
        for entry in self._entries_over(name):
            if not entry.active:
                return Text("{name} is disabled", name=entry.name)
            if not entry.reviewed and entry.kind != "mcp_tool":
                return Text("{name} is not reviewed", name=entry.name)
        return self._state.unavailable.get(name)

    def _role_lacked(self, name: str, tool: Tool[Any, Any] | None) -> str | None:
        roles = [tool.role if tool else None, *(entry.role for entry in self._entries_over(name))]
        return next(filter(None, (role_lacked(self._actor, role) for role in roles if role)), None)
