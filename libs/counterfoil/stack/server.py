"""The supervisor's interface to a server, either a local one or the user's external one."""

import signal
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from counterfoil.home import Home
from counterfoil.stack.ports import port_of

MARK_PREFIX = "the Counterfoil installation "


class StackError(Exception):
    """An error that the operator has to fix. Its message says how."""


class NotReady(StackError):
    """The server does not answer yet."""


@dataclass(frozen=True)
class ProcessSpec:
    name: str
    argv: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    stop_signal: signal.Signals = signal.SIGTERM


class Server(ABC):
    name: ClassVar[str]
    setting: ClassVar[str]
    """The variable that holds the server's URL. If the user sets it, no local server is run."""
    remedy: ClassVar[str]
    """A sentence that tells the user how to keep two installations apart."""

    def __init__(self, home: Home, services: Sequence[str]) -> None:
        self.home = home
        self.services = services
        self.external_url = home.environment().get(self.setting)

    def address(self, listener: str | None = None) -> str:
        """HOST:PORT of the local server, or of another of its listeners."""
        return f"127.0.0.1:{port_of(self.home, listener or self.name)}"

    @abstractmethod
    def install(self) -> None:
        """Installs the program, unless this machine has it already."""

    @abstractmethod
    def program(self) -> ProcessSpec:
        """Writes the configuration, and says how to run the server."""

    @abstractmethod
    def provision(self) -> None:
        """Creates each service's account and storage. Safe to repeat. Raises `NotReady`."""

    @abstractmethod
    def url_for(self, service: str) -> str: ...

    @property
    def mark(self) -> str:
        """Identifies this home on its data. It has the path, since a copy has the same seed."""
        return f"{MARK_PREFIX}{self.home.secret('mark')[:12]} in {self.home.path.resolve()}"

    @abstractmethod
    def owner(self) -> str | None:
        """The mark on the services' data. Raises `NotReady`, as the next two do."""

    @abstractmethod
    def in_use(self) -> bool:
        """Whether the services have stored anything here."""

    @abstractmethod
    def write_mark(self) -> None: ...

    def refuse_another_owner(self) -> None:
        if self.external_url and (owner := self.owner()) not in (None, self.mark):
            raise StackError(
                f"The data at {self.setting} belongs to {owner}. {self.remedy} If this home has "
                "moved, or replaces that one for good, run `counterfoil adopt`."
            )
