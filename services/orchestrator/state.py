from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from counterfoil_runtime.language_model import LanguageModel
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill import Routine, Skill
from orchestrator.tool import Tool

if TYPE_CHECKING:
    from orchestrator.registry.mcp_connections import McpConnections
    from orchestrator.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class Orchestrator:
    """What one replica's runs share."""

    settings: OrchestratorSettings
    skills: Mapping[str, Skill]
    tools: Mapping[str, Tool[Any, Any]]
    """All that are built in, the skills' among them."""
    unavailable: Mapping[str, str]
    """By tool, why it can't run on this machine."""
    model: LanguageModel | None
    mcp: "McpConnections"
    sandbox: "Sandbox"

    def skill_with(self, tool: str) -> Skill | None:
        return next((s for s in self.skills.values() if self.tools.get(tool) in s.tools), None)

    def routine(self, name: str) -> tuple[Skill, Routine] | None:
        having = (skill for skill in self.skills.values() if name in skill.routines)
        return next(((skill, skill.routines[name]) for skill in having), None)
