"""Polls every source, and applies its changes.

Each replica polls on its own, and writes to the ledger only when a source has changed. Leased work
that read a file twice a second would keep the database busy.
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
from supervisor_router.sources.source_types import (
    CONFIG_SECONDS,
    ConfigSource,
    WatchedSource,
    sources_of,
)
from supervisor_router.state import RouterState

_RESCAN_SECONDS = 20  # a change signal can be lost
_RETRY_SECONDS = 15
_STABLE_SECONDS = 0.1
_FITTED_AHEAD = 8


class Watcher:
    def __init__(self, runtime: Runtime[RouterState]) -> None:
        self._runtime = runtime
        self._known: dict[UUID, list[WatchedSource[Any]]] = {}
        self._running: dict[WatchedSource[Any], asyncio.Task[None]] = {}

    async def run(self) -> None:
        settings = self._runtime.state.settings
        config = str(settings.home / settings.router_config)
        self._start(ConfigSource(problems.CONFIGURATION, config, CONFIG_SECONDS))
        loop = Loop(self._follow_versions, _RESCAN_SECONDS)
        self._runtime.spawn(loop.run())
        with self._runtime.change_signals.watching(versions.CHANGES) as woken:
            while await woken.wait():
                woken.clear()
                loop.wake()

    async def _follow_versions(self) -> None:
        ledger = self._runtime.ledger
        live: list[UUID] = await ledger.values(versions.LIVE)
        fresh = [await versions.by_id(ledger, id) for id in live if id not in self._known]
        self._known |= {v.id: list(sources_of(v.lob, v.definition)) for v in fresh}
        self._known = {id: self._known[id] for id in live}

        wanted = {source for sources in self._known.values() for source in sources}
        for source in self._running.keys() - wanted:
            self._running.pop(source).cancel()
        for source in wanted - self._running.keys():
            self._running[source] = self._start(source)
        self._runtime.spawn(self._fit_ahead(sorted(v.id for v in fresh)[-_FITTED_AHEAD:]))

    async def _fit_ahead(self, ids: list[UUID]) -> None:
        for id in reversed(ids):
            await self._runtime.state.routers.of(id)

    def _start(self, source: WatchedSource[Any]) -> asyncio.Task[None]:
        return self._runtime.spawn(Loop(_Poller(source, self._runtime).poll, source.seconds).run())


class _Poller:
    def __init__(self, source: WatchedSource[Any], runtime: Runtime[RouterState]) -> None:
        self._source = source
        self._runtime = runtime
        self._last: object = None
        """The last content that was read, or the reason why it could not be."""

    async def poll(self) -> float | None:
        source, reader = self._source, self._runtime.state.reader
        try:
            content = await source.read(reader)
            if content != self._last and scheme_of(source.url) == "file":
                await asyncio.sleep(_STABLE_SECONDS)
                if content != await source.read(reader):  # an editor is still writing it
                    return _STABLE_SECONDS
        except Refusal as problem:
            if problem.detail != self._last:
                await self._report(problem, seen=problem.detail)
            return _RETRY_SECONDS
        if content != self._last:
            try:
                await source.apply(content, self._runtime)
            except Refusal as problem:
                await self._report(problem, seen=content)
            else:
                await self._report(None, seen=content)
        return None

    async def _report(self, problem: Refusal | None, seen: object) -> None:
        await problems.report(self._runtime.ledger, self._source.lob, self._source.url, problem)
        self._last = seen
