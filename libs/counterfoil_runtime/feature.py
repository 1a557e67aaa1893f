"""How a service says what it handles. Each module has a `Feature`; `service.py` lists them."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from counterfoil_contracts.messages import Command, Event
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Task, Work

C = TypeVar("C", bound=Command[Any])
E = TypeVar("E", bound=Event)
T = TypeVar("T", bound=Task)
R = TypeVar("R")

Handler = Callable[[C, Work], Awaitable[R]]
Reaction = Callable[[E, Work], Awaitable[None]]
Runner = Callable[[T, Lease], Awaitable[None]]
PeriodicJob = Callable[[Lease], Awaitable[None]]


@dataclass(frozen=True)
class TaskSpec:
    """How one kind of task is run."""

    task: type[Task]
    run: Runner[Any]
    tries: int = 1
    at_once: int = 1
    on_parked: Callable[[Any, str, Work], Awaitable[None]] | None = None
    every: Callable[[Any], float | None] | None = None
    bounded: bool = False


class Feature:
    def __init__(self, parts: Iterable["Feature"] = ()) -> None:
        self.commands: dict[type[Command[Any]], Handler[Any, Any]] = {}
        self.events: defaultdict[type[Event], list[Reaction[Any]]] = defaultdict(list)
        self.task_specs: dict[str, TaskSpec] = {}
        for part in parts:
            if (
                twice := self.commands.keys() & part.commands
                or self.task_specs.keys() & part.task_specs
            ):
                raise RuntimeError(f"handled twice: {twice}")
            self.commands |= part.commands
            self.task_specs |= part.task_specs
            for event, reactions in part.events.items():
                self.events[event] += reactions

    def handles(self, command: type[C]) -> Callable[[Handler[C, R]], Handler[C, R]]:
        def register(handler: Handler[C, R]) -> Handler[C, R]:
            self.commands[command] = handler
            return handler

        return register

    def on(self, event: type[E]) -> Callable[[Reaction[E]], Reaction[E]]:
        def register(reaction: Reaction[E]) -> Reaction[E]:
            self.events[event].append(reaction)
            return reaction

        return register

    def works(
        self,
        task: type[T],
        *,
        tries: int = 20,
        at_once: int = 16,
        bounded: bool = False,
        on_parked: Callable[[T, str, Work], Awaitable[None]] | None = None,
    ) -> Callable[[Runner[T]], Runner[T]]:
        """Leased work, `at_once` in each replica, of which one party gets at most half.

        An API request that would start a `bounded` task gets 429 while its account's queue is full.
        `on_parked` commits together with the parking.
        """

        def register(run: Runner[T]) -> Runner[T]:
            self.task_specs[task.__name__] = TaskSpec(
                task, run, tries, at_once, on_parked, bounded=bounded
            )
            return run

        return register

    def repeats(
        self, every: float | Callable[[Any], float | None]
    ) -> Callable[[PeriodicJob], PeriodicJob]:
        """A chore that one replica does every so many seconds.

        A function is given the service's state, and may turn the chore off with None.
        """

        def register(chore: PeriodicJob) -> PeriodicJob:
            seconds = every if callable(every) else lambda _: every
            self.task_specs[chore.__name__] = TaskSpec(
                Task, lambda _, lease: chore(lease), every=seconds
            )
            return chore

        return register
