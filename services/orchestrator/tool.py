"""A tool: what it takes and gives, who may call it, and how it is put into words."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Generic, Literal, TypeVar, cast
from uuid import UUID, uuid5

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from counterfoil_contracts import messages
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.runs import Change, Json, Level, Result
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.unknown_fields import check_fields, closed
from counterfoil_runtime.work import Work

if TYPE_CHECKING:
    from orchestrator.runs.turn import Turn
    from orchestrator.state import Orchestrator

A = TypeVar("A", bound=BaseModel)
R = TypeVar("R", bound=BaseModel)

LEVELS: tuple[Level, ...] = ("read", "draft_write", "approval_required")


class Arguments(BaseModel):
    """A tool's arguments. A misspelt one is refused, so that whoever sent it can put it right."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, hide_input_in_errors=True
    )


class Reply(Result):
    """An agent's answer. Its `files` are ignored: a run's come from its export receipts."""

    status: Literal["succeeded", "blocked", "failed"] = "succeeded"
    """`blocked` is for a question back."""
    quiet: bool = False
    """A background task has found nothing worth a notification."""


@dataclass(frozen=True)
class Proposal:
    """What a person is asked to confirm."""

    summary: str
    version: int | None = None
    """Of the thing that would change. The tool gets it back as `Call.expected_version`."""
    shown: Reply = field(default_factory=Reply)
    """What else the waiting run's result holds, such as a `draft_payload`."""


@dataclass
class Call:
    """One recorded call. What the tool writes with `work` commits together with that record.

    As in a handler, slow steps come before the first use of `work.db`.
    """

    id: UUID
    turn: "Turn"
    work: "Work[Orchestrator]"
    expected_version: int | None
    """Set if the call was confirmed. If the thing is at another, raise `ConfirmationVoid`."""
    origins: list[Origin] = field(default_factory=list)
    """Add the receipts of whatever the output tells of."""
    files: list[File] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    after_commit: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    """Tried once before the call answers. Start a task as well for whatever must happen."""
    wrote_elsewhere: bool = False
    """Whether it has had another service write, which no rollback here would undo."""

    @property
    def actor(self) -> Actor:
        return self.turn.actor

    async def ask(self, command: messages.Command[messages.Reply]) -> messages.Reply:
        """Asks for the run's account, with an id that makes a repeat of this call harmless."""
        id = uuid5(self.id, type(command).__name__)
        self.wrote_elsewhere |= not isinstance(command, messages.Query)
        return await self.work.ask(command, actor=self.actor, id=id)

    def changed(self, subject: str, field: str, before: JsonValue, after: JsonValue) -> None:
        if before != after:
            self.changes.append(Change(subject=subject, field=field, before=before, after=after))


@dataclass(frozen=True)
class Tool(Generic[A, R]):
    name: str
    description: str
    level: Level
    arguments: type[A]
    output: type[R]
    run: Callable[[A, Call], Awaitable[R]]
    role: str | None = None
    """`revenue:*` stands for the revenue role of any property."""
    tell: Callable[[R, Language], Reply] | None = None
    """The answer of a run that is this call alone, as a confirmed or a direct call is."""
    propose: Callable[[A, "Turn"], Awaitable[Proposal]] | None = None
    """For `approval_required`. It only reads, and may refuse what could not run anyway."""
    redact: Callable[[R], R] | None = None
    """Takes guests' names out of an output that a model is to see."""
    kind: Literal["skill", "mcp", "a2a"] = "skill"
    schema: Json | None = None
    """The arguments' JSON Schema, where the model class doesn't tell it."""

    @property
    def writes_outside(self) -> bool:
        """Nothing makes a repeat of such a call harmless."""
        return self.kind != "skill" and self.level != "read"

    def input_schema(self) -> Json:
        return self.schema or _schema_of(self.arguments)

    def read_arguments(self, given: object) -> A:
        """What a caller wrote. An unknown field is refused, at any depth."""
        check_fields(self.arguments, given)
        return self.read_recorded(given)

    def read_recorded(self, given: object) -> A:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            raise invalid(error.errors()) from None


@cache
def _schema_of(arguments: type[BaseModel]) -> Json:
    """A model is shown every tool's at each of its turns."""
    return cast(Json, closed(arguments.model_json_schema()))
