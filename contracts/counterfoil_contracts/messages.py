"""The kinds of message, and the subjects that they travel on."""

from typing import Any, ClassVar, Generic, TypeVar, cast

from counterfoil_contracts.access import Access
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.endpoints import Endpoint
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import GATEWAY, SERVICES


class Message(Model):
    """A message belongs to the service whose contracts module declares it."""

    owner: ClassVar[str]
    version: ClassVar[int] = 1

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for part in cls.__module__.replace("_", "-").split("."):
            if part in SERVICES:
                cls.owner = part


Reply = TypeVar("Reply", bound=Model)


class Command(Message, Generic[Reply]):
    """Asks the owner to do something. It takes effect once, however often its id is repeated."""

    endpoint: ClassVar[Endpoint | None] = None
    """The gateway makes a route of it, and the docstring is that route's description."""
    access: ClassVar[Access]
    """It has no default: an operation that declares none is refused for everyone."""
    senders: ClassVar[tuple[str, ...]] = (GATEWAY,)
    deadline_seconds: ClassVar[float] = 15

    @classmethod
    def subject(cls, owner: str, sender: str) -> str:
        return f"cf.command.{owner}.{cls.__name__}.v{cls.version}.{sender}"

    @classmethod
    def reply_type(cls) -> type[Reply]:
        generics = (getattr(base, "__pydantic_generic_metadata__", {}) for base in cls.__mro__)
        return cast("type[Reply]", next(g["args"][0] for g in generics if g.get("args")))

    def authorize(self, actor: Actor) -> None:
        """Raises `Forbidden` unless the actor may send this. The runtime calls it first."""
        self.access.check(actor, vars(self))

    def addressee(self) -> str:
        return self.owner

    def patience(self) -> float:
        """How many seconds the sender waits for the reply."""
        return self.deadline_seconds


class Query(Command[Reply], Generic[Reply]):
    """A command that only reads. The inbox does not record it, so a repeat runs again."""


class Event(Message):
    """A fact in the past tense. Each of `listeners` gets it at least once, in any order."""

    event_type: ClassVar[str]
    """Its public name, such as `day.committed`."""
    listeners: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def bus_name(cls) -> str:
        """Its name in subjects and in consumers' names."""
        return cls.__name__

    @classmethod
    def subject(cls) -> str:
        return f"cf.event.{cls.owner}.{cls.bus_name()}.v{cls.version}"
