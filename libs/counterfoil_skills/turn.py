"""The context in which a skill answers a message or runs a routine."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, overload

from pydantic import BaseModel

from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_skills.context import SkillContext
from counterfoil_skills.messages import Request
from counterfoil_skills.notifications import NewNotification
from counterfoil_skills.tools import A, Proposal, R, Tool


class AwaitsConfirmation(Exception):
    """Ends a turn whose next call needs a person's confirmation. A skill doesn't catch it."""

    def __init__(self, tool: Tool[Any, Any], arguments: BaseModel, proposal: Proposal) -> None:
        super().__init__(tool.name)
        self.tool = tool
        self.arguments = arguments
        self.proposal = proposal


class AgentTurn(SkillContext):
    """After a crash the skill's function runs again, and its finished calls are replayed."""

    request: Request
    memory: Json | None = None

    def remember(self, memory: Json) -> None:
        """Replaces the skill's memory of this conversation, however the run ends."""
        self.memory = memory

    @overload
    async def call(self, tool: Tool[A, R], arguments: A | Mapping[str, Any] | None = None) -> R: ...
    @overload
    async def call(self, tool: str, arguments: object = None) -> Any: ...
    async def call(self, tool: Tool[Any, Any] | str, arguments: object = None) -> Any:
        """Calls a tool, or any tool by its name, and returns its output or raises its refusal.

        A call that needs a confirmation doesn't return: the run ends, and waits for the person.
        """
        allowed = await self.allow(tool)
        given = allowed.read_arguments({} if arguments is None else arguments)
        return await self._call(allowed, given)

    @abstractmethod
    async def allow(self, tool: Tool[A, R] | str) -> Tool[A, R]:
        """The tool at its current level. Raises a refusal if the account may not call it now."""

    @abstractmethod
    async def _call(self, tool: Tool[A, R], arguments: A) -> R: ...

    @abstractmethod
    def registered(self, kind: str) -> Mapping[str, Json]:
        """By name, the definitions that `admin` has registered and the account may use."""

    @abstractmethod
    async def notify(self, notification: NewNotification, roles: Iterable[str] = ()) -> None:
        """Notifies the account and the holders of `roles`. A `key` makes this safe to repeat."""
