"""What the runs in one replica share."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_skills import Routine, Skill, Tool
from counterfoil_skills.loading import FailedSkill
from orchestrator.mcp_client.connections import McpConnections
from orchestrator.sandbox.bubblewrap import Sandbox
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill_folders.folders import SkillFolders


@dataclass(frozen=True)
class Orchestrator:
    settings: OrchestratorSettings
    skills: Mapping[str, Skill]
    tools: Mapping[str, Tool[Any, Any]]
    """The built-in tools and the skills' tools, by name."""
    events: Mapping[str, type[PublicEvent]]
    """What webhooks and tasks can name, by type."""
    unavailable: Mapping[str, Text]
    """By tool, why it can't run on this machine."""
    model: LanguageModel | None
    mcp: McpConnections
    sandbox: Sandbox
    folders: SkillFolders
    failed_skills: Sequence[FailedSkill] = ()
    office_shipped: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the router has this replica's cards."""

    def skill_with(self, tool: str) -> Skill | None:
        return next((s for s in self.skills.values() if self.tools.get(tool) in s.tools), None)

    def routine(self, name: str) -> tuple[Skill, Routine] | None:
        having = (skill for skill in self.skills.values() if name in skill.routines)
        return next(((skill, skill.routines[name]) for skill in having), None)
