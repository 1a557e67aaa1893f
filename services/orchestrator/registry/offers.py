"""What an account is offered at one moment. A level comes from here, and from nowhere else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.calls import CapabilityOff
from counterfoil_contracts.orchestrator.capabilities import Capability, Kind, McpServer
from counterfoil_contracts.orchestrator.runs import Filtered, Json, Level
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_runtime.ledger import Db
from orchestrator.phrases import say
from orchestrator.registry.mcp_tools import McpToolDefinition, mcp_tool
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities
from orchestrator.tool import LEVELS, Tool

_EVERYTHING = capabilities.select().order_by(capabilities.c.name)


class Entry(Model):
    name: str
    kind: Kind
    server: str | None = None
    description: str = ""
    level: Level | None = None
    role: str | None = None
    active: bool = True
    reviewed: bool = True
    definition: Json = {}


def holds(actor: Actor, role: str | None) -> bool:
    if role == "revenue:*":
        return actor.holds("revenue") or bool(actor.own_properties())
    return role is None or actor.holds(role)


class Offers:
    def __init__(self, state: Orchestrator, actor: Actor, entries: Sequence[Entry]) -> None:
        self._state = state
        self._actor = actor
        self.entries = {entry.name: entry for entry in entries}

    @classmethod
    async def load(cls, db: Db, state: Orchestrator, actor: Actor) -> Self:
        return cls(state, actor, await db.all(Entry, _EVERYTHING))

    def tool_names(self) -> list[str]:
        outside = (entry.name for entry in self.entries.values() if entry.kind == "mcp_tool")
        return [*self._state.tools, *outside]

    def tools(self) -> list[Tool[Any, Any]]:
        return [self.tool(name) for name in self.tool_names() if not self.why_not(name)]

    def filtered(self) -> list[Filtered]:
        reasons = ((name, self.why_not(name)) for name in self.tool_names())
        return [Filtered(name=name, reason=reason) for name, reason in reasons if reason]

    def why_not(self, name: str) -> str | None:
        role = self._role_lacked(name, self._state.tools.get(name))
        return self._why_off(name) or (role and f"needs the role {role}")

    def tool(self, name: str, language: Language = "en") -> Tool[Any, Any]:
        """The tool at the registry's level, or the refusal of it."""
        if built_in := self._state.tools.get(name):
            return self.allow(built_in, language)
        entry = self.entries.get(name)
        if entry is None or entry.server is None:
            raise NotFound(f"There is no tool {name[:200]}. GET /api/v1/tools lists yours.")
        server = McpServer.model_validate(self.entries[entry.server].definition)
        definition = McpToolDefinition.model_validate(entry.definition)
        level = entry.level if entry.reviewed and entry.level else "approval_required"
        return self.allow(mcp_tool(entry.server, server, definition, level), language)

    def allow(self, tool: Tool[Any, Any], language: Language = "en") -> Tool[Any, Any]:
        self.require(tool.name, language, tool)
        entry = self.entries.get(tool.name)
        if entry is None or entry.level is None or tool.kind == "mcp":
            return tool
        return replace(tool, level=max(tool.level, entry.level, key=LEVELS.index))

    def require(self, name: str, language: Language, tool: Tool[Any, Any] | None = None) -> None:
        if role := self._role_lacked(name, tool):
            raise Forbidden(say("needs_role", language, role=role))
        if reason := self._why_off(name):
            raise CapabilityOff(say("missing_capability", language, name=name, reason=reason))

    def catalogue(self) -> Iterator[Capability]:
        """Everything, offered or not."""
        for skill in self._state.skills.values():
            known = Capability(name=skill.name, kind="skill", description=skill.card.description)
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

    def _entries_over(self, name: str) -> list[Entry]:
        """A capability's own entry, and that of its server or its skill."""
        own, skill = self.entries.get(name), self._state.skill_with(name)
        whole = skill.name if skill else own.server if own else None
        return [entry for entry in (self.entries.get(whole or ""), own) if entry]

    def _why_off(self, name: str) -> str | None:
        for entry in self._entries_over(name):
            if not entry.active:
                return f"{entry.name} is disabled"
            if not entry.reviewed and entry.kind != "mcp_tool":
                return f"{entry.name} is not reviewed"
        return self._state.unavailable.get(name)

    def _role_lacked(self, name: str, tool: Tool[Any, Any] | None) -> str | None:
        roles = [tool.role if tool else None, *(entry.role for entry in self._entries_over(name))]
        lacked = (role for role in roles if role and not holds(self._actor, role))
        return next((role.removesuffix(":*") for role in lacked), None)
