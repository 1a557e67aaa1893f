"""Runs a function in a child process with limits, for input that may be too much to parse."""

import asyncio
import multiprocessing
import os
import resource
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Literal, TypeVar, cast

from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.pools import Pool

T = TypeVar("T")

_context = multiprocessing.get_context("forkserver")

# After this much CPU time a child's priority is lowered, in favour of services and small jobs.
_HEAVY_SECONDS = 0.5
_HEAVY_NICENESS = 5
# The wall-clock limit is for a child that sleeps. It is generous, to allow for a busy machine.
_CLOCK_PER_CPU_SECOND = 30


@dataclass(frozen=True, eq=False)
class Limits:
    """The limits of one kind of child. Each instance has its own pool, so declare it once."""

    memory_bytes: int
    cpu_seconds: int
    at_once: int = 4
    keeps_environment: bool = False
    """For code that reads settings. They hold secrets, so never set it for a native parser."""


class LimitExceeded(Exception):
    def __init__(self, limit: Literal["memory", "time"]) -> None:
        super().__init__(limit)
        self.limit = limit

    def __str__(self) -> str:
        return f"the child process ran out of {self.limit}"


class ChildFailed(Exception):
    """The function raised something other than a refusal, or something else ended its process."""


def preload(*modules: str, lazily: bool = False) -> None:
    """Children fork from a process that has imported `modules`, and so start in milliseconds.

    That process starts now, or `lazily` with the first child, where children are rare.
    """
    _context.set_forkserver_preload([__name__, *modules])
    if not lazily:
        forkserver.ensure_running()


async def run_in_child(call: Callable[[], T], limits: Limits) -> T:
    """Runs `call` in the current party's turn.

    `call` and its result are pickled: pass a `partial` of a module's function.
    """
    # Imported here because each child loads this module, and has no use for a database driver.
    from counterfoil_runtime.ledger import outside_transaction

    outside_transaction("A child process")
    pool, threads = _pool_for(limits)
    async with pool.slot():
        ours, theirs = _context.Pipe(duplex=False)
        child = _context.Process(target=_main, args=(call, limits, theirs), daemon=True)
        starting = threads.submit(child.start)
        starting.add_done_callback(lambda _: theirs.close())
        try:
            await asyncio.wrap_future(starting)
            outcome = await asyncio.wrap_future(threads.submit(_outcome, child, ours, limits))
        finally:
            # A request may be cancelled while its child is still starting.
            starting.add_done_callback(lambda _: child.kill() if child.pid else None)
    if isinstance(outcome, Refusal | LimitExceeded | ChildFailed):
        raise outcome
    return cast(T, outcome)


@cache
def _pool_for(limits: Limits) -> tuple[Pool, ThreadPoolExecutor]:
    return Pool(limits.at_once), ThreadPoolExecutor(limits.at_once, "child")


def _outcome(child: BaseProcess, pipe: Connection, limits: Limits) -> object:
    with pipe:
        if not pipe.poll(limits.cpu_seconds * _CLOCK_PER_CPU_SECOND):
            return LimitExceeded("time")
        try:
            return pipe.recv()
        except EOFError:
            child.join()
            if child.exitcode == -signal.SIGXCPU:
                return LimitExceeded("time")
            return ChildFailed(f"it ended with code {child.exitcode}")


def _main(call: Callable[[], object], limits: Limits, pipe: Connection) -> None:
    if not limits.keeps_environment:
        os.environ.clear()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (limits.cpu_seconds, limits.cpu_seconds + 1))
    resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_bytes, limits.memory_bytes))
    signal.signal(signal.SIGPROF, lambda *_: os.nice(_HEAVY_NICENESS))
    signal.setitimer(signal.ITIMER_PROF, _HEAVY_SECONDS)
    try:
        outcome = call()
    except Refusal as refusal:
        outcome = refusal
    except MemoryError:
        outcome = LimitExceeded("memory")
    except Exception as error:
        outcome = ChildFailed(f"{type(error).__name__}: {error}")
    pipe.send(outcome)
