"""What a skill gives the core. The core knows skills through this alone."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any
from uuid import UUID

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.runs import Intent, Json, ReviewAction, RunContext
from counterfoil_contracts.services import SKILL_ENTRY_POINTS
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Context
from orchestrator.phrases import Text
from orchestrator.tool import Reply, Tool

if TYPE_CHECKING:
    from orchestrator.runs.turn import Turn


class Attachment(Model):
    id: UUID
    name: str
    summary: str = ""
    """What was read from it, in a line."""


@dataclass(frozen=True)
class Request:
    """Everything that a parser may go by."""

    message: str
    language: Language
    today: date
    context: RunContext = field(default_factory=RunContext)
    attachments: tuple[Attachment, ...] = ()
    review_action: ReviewAction | None = None
    review_form_values: Json | None = None
    memory: Json = field(default_factory=dict)
    """What this skill last gave `Turn.remember` in the conversation."""
    follows: bool = False
    """Whether this skill had the conversation's last message."""
    before: Json = field(default_factory=dict)
    """What the skill that had the last message remembers."""


class Fit(IntEnum):
    """How well a skill can read a message. It settles what the router leaves open."""

    NONE = 0
    POSSIBLE = 1
    SURE = 2


@dataclass(frozen=True)
class Reading:
    """A skill's parse. It may subclass this to hand typed values to its own `answer`."""

    fit: Fit
    intent: Intent | None = None
    tool: Tool[Any, Any] | None = None
    """The riskiest tool that answering would call. Permission is judged by it."""
    slots: Json = field(default_factory=dict)
    missing_slots: tuple[str, ...] = ()
    """Missing or doubtful. `answer` is still called, to ask for them."""
    wants_file: bool = False
    for_model: bool = False
    """Whether a language model, if one is set, gets to answer first."""
    also_needs: tuple[str, ...] = ()
    """Other skills' tools that answering would call."""


@dataclass(frozen=True)
class Routine:
    """Background work that a task can name."""

    tool: Tool[Any, Any]
    """The riskiest tool that it calls."""
    run: Callable[["Turn"], Awaitable[Reply]]
    intent: Intent = "risk_check"


@dataclass(frozen=True)
class Skill:
    card: Card
    """Its card in the LOB OFFICE. The card's name is the scenario."""
    example: Text
    """A message to suggest to someone who was not understood."""
    parse: Callable[[Request], Reading]
    """Pure, and offered any message. A long one is parsed in a child, so the result is pickled."""
    answer: Callable[[Any, "Turn"], Awaitable[Reply]]
    """Is given what `parse` read. After a crash it runs again, and finished calls are replayed."""
    tools: Sequence[Tool[Any, Any]] = ()
    sop: str = ""
    """Its `###` scenes for the section CONFLICT_RESOLUTION of OFFICE's SOP."""
    routines: Mapping[str, Routine] = field(default_factory=dict)
    features: Sequence[Feature] = ()
    attachments: (
        Callable[[Sequence[UUID], Actor, Context], Awaitable[Sequence[Attachment]]] | None
    ) = None
    """Describes those of `context_json.attachment_ids` that it knows and the actor may see."""
    private: bool = False
    """Whether its answers and its tools' values are hidden from `admin` in another's run."""

    @property
    def name(self) -> str:
        return self.card.name


def installed_skills() -> dict[str, Skill]:
    skills: list[Skill] = [entry.load() for entry in entry_points(group=SKILL_ENTRY_POINTS)]
    return {skill.name: skill for skill in skills}
