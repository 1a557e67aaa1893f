"""Runs a function in a child process with limits, for input that may be too much to parse."""

import asyncio
import multiprocessing
import os
import resource
import signal
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Literal, TypeVar, cast

T = TypeVar("T")

_context = multiprocessing.get_context("forkserver")


@dataclass(frozen=True)
class Limits:
    memory_bytes: int
    cpu_seconds: int


class LimitExceeded(Exception):
    def __init__(self, limit: Literal["memory", "time"]) -> None:
        super().__init__(f"the child process ran out of {limit}")
        self.limit = limit


class ChildFailed(Exception):
    """The function raised, or something else ended its process."""


def preload(*modules: str) -> None:
    """Children fork from a process that has imported `modules`, and so start in milliseconds."""
    _context.set_forkserver_preload([__name__, *modules])
    forkserver.ensure_running()


async def run_in_child(call: Callable[[], T], limits: Limits) -> T:
    """`call` and its result are pickled: pass a `partial` of a module's function."""
    # Imported here because each child loads this module, and has no use for a database driver.
    from counterfoil_runtime.ledger import outside_transaction

    outside_transaction("A child process")
    ours, theirs = _context.Pipe(duplex=False)
    child = _context.Process(target=_main, args=(call, limits, theirs), daemon=True)
    with theirs:
        await asyncio.to_thread(child.start)

    def outcome() -> tuple[str, object]:
        with ours:
            # The clock is generous: it is for a child that sleeps, not for a busy machine.
            if not ours.poll(limits.cpu_seconds * 10):
                return "time", None
            try:
                return cast("tuple[str, object]", ours.recv())
            except EOFError:
                child.join()
                if child.exitcode == -signal.SIGXCPU:
                    return "time", None
                return "failed", f"it ended with code {child.exitcode}"

    try:
        kind, value = await asyncio.to_thread(outcome)
    finally:
        child.kill()
    if kind == "memory" or kind == "time":
        raise LimitExceeded(cast('Literal["memory", "time"]', kind))
    if kind == "failed":
        raise ChildFailed(value)
    return cast(T, value)


def _main(call: Callable[[], object], limits: Limits, pipe: Connection) -> None:
    os.environ.clear()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (limits.cpu_seconds, limits.cpu_seconds + 1))
    resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_bytes, limits.memory_bytes))
    outcome: tuple[str, object]
    try:
        outcome = ("returned", call())
    except MemoryError:
        outcome = ("memory", None)
    except Exception as error:
        outcome = ("failed", f"{type(error).__name__}: {error}")
    pipe.send(outcome)
