"""Keeps every source watched.

Each replica reads for itself, and touches the ledger only when something has changed. As leased
work, looking at a file twice a second would keep the database busy.
"""

import asyncio
from typing import Any
from uuid import UUID

from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.runtime import Runtime
from supervisor_router import versions
from supervisor_router.sources import problems
from supervisor_router.sources.reader import scheme_of
from supervisor_router.sources.watches import CONFIG_SECONDS, ConfigWatch, Watch, watches_of
from supervisor_router.state import State

_LOOK_AGAIN_SECONDS = 20  # a wake can be lost
_RETRY_SECONDS = 15
_SETTLE_SECONDS = 0.1
_FITTED_AHEAD = 8


class Watcher:
    def __init__(self, runtime: Runtime[State]) -> None:
        self._runtime = runtime
        self._known: dict[UUID, list[Watch[Any]]] = {}
        self._running: dict[Watch[Any], asyncio.Task[None]] = {}

    async def run(self) -> None:
        settings = self._runtime.state.settings
        config = str(settings.home / settings.router_config)
        self._start(ConfigWatch(problems.CONFIGURATION, config, CONFIG_SECONDS))
        loop = Loop(self._follow_versions, _LOOK_AGAIN_SECONDS)
        self._runtime.spawn(loop.run())
        with self._runtime.change_signals.watching(versions.CHANGES) as woken:
            while await woken.wait():
                woken.clear()
                loop.poke()

    async def _follow_versions(self) -> None:
        ledger = self._runtime.ledger
        live: list[UUID] = await ledger.values(versions.LIVE)
        fresh = [await versions.by_id(ledger, id) for id in live if id not in self._known]
        self._known |= {v.id: list(watches_of(v.lob, v.definition)) for v in fresh}
        self._known = {id: self._known[id] for id in live}

        wanted = {watch for watches in self._known.values() for watch in watches}
        for watch in self._running.keys() - wanted:
            self._running.pop(watch).cancel()
        for watch in wanted - self._running.keys():
            self._running[watch] = self._start(watch)
        self._runtime.spawn(self._fit_ahead(sorted(v.id for v in fresh)[-_FITTED_AHEAD:]))

    async def _fit_ahead(self, ids: list[UUID]) -> None:
        for id in reversed(ids):
            await self._runtime.state.routers.of(id)

    def _start(self, watch: Watch[Any]) -> asyncio.Task[None]:
        return self._runtime.spawn(Loop(_Poll(watch, self._runtime).look, watch.seconds).run())


class _Poll:
    def __init__(self, watch: Watch[Any], runtime: Runtime[State]) -> None:
        self._watch = watch
        self._runtime = runtime
        self._last: object = None
        """The content, or why there was none."""

    async def look(self) -> float | None:
        watch, reader = self._watch, self._runtime.state.reader
        try:
            content = await watch.read(reader)
            if content != self._last and scheme_of(watch.url) == "file":
                await asyncio.sleep(_SETTLE_SECONDS)
                if content != await watch.read(reader):  # an editor is still writing it
                    return _SETTLE_SECONDS
        except Refusal as problem:
            if problem.detail != self._last:
                await self._report(problem, seen=problem.detail)
            return _RETRY_SECONDS
        if content != self._last:
            try:
                await watch.take(content, self._runtime)
            except Refusal as problem:
                await self._report(problem, seen=content)
            else:
                await self._report(None, seen=content)
        return None

    async def _report(self, problem: Refusal | None, seen: object) -> None:
        await problems.report(self._runtime.ledger, self._watch.lob, self._watch.url, problem)
        self._last = seen
