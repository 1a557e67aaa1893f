"""The declaration of a skill, and how the installed skills are found."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Unpack
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import ROLES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Intent
from counterfoil_contracts.services import SKILL_ENTRY_POINTS
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_skills.call import SkillEvent
from counterfoil_skills.context import SkillContext
from counterfoil_skills.decorator import ToolDecorator, ToolOptions
from counterfoil_skills.messages import AttachedFile, ContextKeys, ParsedMessage, Reply, Request
from counterfoil_skills.tools import Tool
from counterfoil_skills.turn import AgentTurn


@dataclass(frozen=True)
class Chat:
    """How a skill understands and answers chat messages without a language model."""

    parse: Callable[[Request], ParsedMessage]
    """A pure function. A long message is parsed in a child process, so the result is pickled."""
    answer: Callable[[Any, AgentTurn], Awaitable[Reply]]
    """Gets the result of `parse`."""
    suggestion: Text
    """An example message, for someone whose own message was not understood."""
    describe_attachments: (
        Callable[[Sequence[UUID], SkillContext], Awaitable[Sequence[AttachedFile]]] | None
    ) = None
    """Describes those of `context_json.attachment_ids` that it knows and the account may see."""


@dataclass(frozen=True)
class Routine:
    """Background work that a standing task can name."""

    run: Callable[[AgentTurn], Awaitable[Reply]]
    needs: Tool[Any, Any]
    """The riskiest tool that it calls."""
    intent: Intent = "risk_check"


@dataclass(frozen=True)
class Tables:
    """A skill's tables, which stand in the orchestrator's schema, and their Alembic migrations."""

    metadata: sa.MetaData
    migrations: Path


@dataclass(frozen=True)
class Skill:
    name: str
    _: KW_ONLY
    description: str
    examples: Sequence[str] = ()
    """Messages that the router should send to this skill."""
    sop: str = ""
    """`###` scenes for the section CONFLICT_RESOLUTION in the SOP of the LOB OFFICE."""
    roles: Sequence[str] = ()
    """Its own roles. Its tools may name these and the built-in ones."""
    tools: list[Tool[Any, Any]] = field(default_factory=list)
    chat: Chat | None = None
    instructions: str = ""
    """What a language model is told when it answers for this skill."""
    model_tools: Sequence[str] | None = None
    """The only tools that such a model gets, by name. By default, its own and the general ones."""
    events: Sequence[type[SkillEvent]] = ()
    """The events that its tools publish, for webhooks and tasks."""
    context_keys: type[ContextKeys] = ContextKeys
    routines: Mapping[str, Routine] = field(default_factory=dict)
    features: Sequence[Feature] = ()
    """Its handlers of commands, events and tasks."""
    tables: Tables | None = None
    private: bool = False
    """Whether `admin` is kept from reading its answers and tool values in others' runs."""

    def __post_init__(self) -> None:
        for declared in self.tools:
            self._check_role(declared)

    def tool(self, **options: Unpack[ToolOptions]) -> ToolDecorator:
        """Like the `tool` decorator, and adds the tool to this skill."""
        return ToolDecorator(options, self._add)

    def card(self) -> Card:
        examples = (*self.examples, *(each for tool in self.tools for each in tool.examples))
        return Card(name=self.name, description=self.description, examples=examples)

    def migration_history(self) -> MigrationHistory | None:
        if self.tables is None:
            return None
        version_table = f"skill_{self.name}_version"
        return MigrationHistory(self.tables.metadata, self.tables.migrations, version_table)

    def _add(self, tool: Tool[Any, Any]) -> None:
        self._check_role(tool)
        self.tools.append(tool)

    def _check_role(self, tool: Tool[Any, Any]) -> None:
        """A misspelt role would close the tool to everyone but `admin`."""
        for role in filter(None, (tool.role, tool.approver)):
            if role.partition(":")[0] not in (*self.roles, *ROLES):
                raise ValueError(f"{tool.name} needs {role}, which {self.name} doesn't declare")


def installed_skills() -> dict[str, Skill]:
    skills: list[Skill] = [entry.load() for entry in entry_points(group=SKILL_ENTRY_POINTS)]
    by_name = {skill.name: skill for skill in sorted(skills, key=lambda skill: skill.name)}
    if len(by_name) < len(skills):
        raise ValueError(f"two skills have the same name: {[skill.name for skill in skills]}")
    return by_name
