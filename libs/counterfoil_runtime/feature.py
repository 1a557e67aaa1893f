"""Registers handlers. Each module of a service has a `Feature`, and `service.py` lists them."""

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
EventHandler = Callable[[E, Work], Awaitable[None]]
TaskHandler = Callable[[T, Lease], Awaitable[None]]
PeriodicJob = Callable[[Lease], Awaitable[None]]


@dataclass(frozen=True)
class TaskSpec:
    """How one kind of task is run."""

    task: type[Task]
    run: TaskHandler[Any]
    tries: int = 1
    at_once: int = 1
    on_parked: Callable[[Any, str, Work], Awaitable[None]] | None = None
    every: Callable[[Any], float | None] | None = None
    bounded: bool = False


class Feature:
    def __init__(self, parts: Iterable["Feature"] = ()) -> None:
        self.commands: dict[type[Command[Any]], Handler[Any, Any]] = {}
        self.events: defaultdict[type[Event], list[EventHandler[Any]]] = defaultdict(list)
        self.task_specs: dict[str, TaskSpec] = {}
        for part in parts:
            if (
                twice := self.commands.keys() & part.commands
                or self.task_specs.keys() & part.task_specs
            ):
                raise RuntimeError(f"handled twice: {twice}")
            self.commands |= part.commands
            self.task_specs |= part.task_specs
            for event, handlers in part.events.items():
                self.events[event] += handlers

    def handles(self, command: type[C]) -> Callable[[Handler[C, R]], Handler[C, R]]:
        def register(handler: Handler[C, R]) -> Handler[C, R]:
            self.commands[command] = handler
            return handler

        return register

    def on(self, event: type[E]) -> Callable[[EventHandler[E]], EventHandler[E]]:
        def register(handler: EventHandler[E]) -> EventHandler[E]:
            self.events[event].append(handler)
            return handler

        return register

    def works(
        self,
        task: type[T],
        *,
        tries: int = 20,
        at_once: int = 16,
        bounded: bool = False,
        on_parked: Callable[[T, str, Work], Awaitable[None]] | None = None,
    ) -> Callable[[TaskHandler[T]], TaskHandler[T]]:
        """Runs a kind of task, `at_once` in each replica. One party gets at most half of those.

        An API request that would start a `bounded` task gets 429 while its account's queue is full.
        `on_parked` runs in the transaction that parks the task.
        """

        def register(run: TaskHandler[T]) -> TaskHandler[T]:
            self.task_specs[task.__name__] = TaskSpec(
                task, run, tries, at_once, on_parked, bounded=bounded
            )
            return run

        return register

    def repeats(
        self, every: float | Callable[[Any], float | None]
    ) -> Callable[[PeriodicJob], PeriodicJob]:
        """A periodic job, which one replica runs every so many seconds.

        `every` may be a function of the service's state, which turns the job off with None.
        The ledger stores the job under its function's name.
        """

        def register(job: PeriodicJob) -> PeriodicJob:
            seconds = every if callable(every) else lambda _: every
            self.task_specs[job.__name__] = TaskSpec(
                Task, lambda _, lease: job(lease), every=seconds
            )
            return job

        return register
